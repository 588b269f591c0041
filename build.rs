//! Assembles each script under `lua/` with the files that its header includes.
//!
//! For `lua/chat/send.lua` it writes `$OUT_DIR/lua/chat/send.lua`, the text that Redis runs and `scripts/lint-lua`
//! checks, and `send.rs` beside it, which `script!("chat/send")` expands to.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

fn main() {
    println!("cargo::rerun-if-changed=lua");
    let out = Path::new(&env::var_os("OUT_DIR").expect("OUT_DIR is set")).join("lua");
    // A script that was deleted must not go on compiling.
    fs::remove_dir_all(&out).ok();
    for folder in entries(Path::new("lua")).filter(|path| path.is_dir() && !path.ends_with("lib")) {
        for file in entries(&folder).filter(|path| path.extension().is_some_and(|extension| extension == "lua")) {
            let name = file.strip_prefix("lua").unwrap().with_extension("");
            write_script(&name.to_string_lossy(), &out.join(&name));
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn write_script(name: &str, target: &Path) {
    let mut files = Vec::new();
    collect(name, &mut Vec::new(), &mut files);
    let includes = |library: &str| files.iter().any(|(name, _)| name == library);
    let kind = match (includes("lib/request"), includes("lib/batch")) {
        (true, true) => panic!("lua/{name}.lua includes both lib/request and lib/batch, which read ARGV differently"),
        (true, false) => "Script",
        (false, true) => "BatchScript",
        (false, false) => "PositionalScript",
    };

    // The shebang makes Redis refuse a script before it starts, not midway, on a replica or when out of memory.
    let (_, own_text) = files.last().unwrap();
    let flags: Vec<_> = header(own_text, "flags").collect();
    let mut text = if flags.is_empty() { "#!lua\n".into() } else { format!("#!lua flags={}\n", flags.join(",")) };
    text.extend(files.iter().map(|(_, text)| text.as_str()));

    let file = format!("{}.lua", target.file_name().unwrap().display());
    let fields = if kind == "Script" {
        format!(", &{:?}, {}", request_fields(&text), includes("lib/each_request"))
    } else {
        String::new()
    };
    let is_guarded = includes("lib/guard");
    let expression = format!("crate::redis::{kind}::new({name:?}, include_str!({file:?}), {is_guarded}{fields})");
    fs::create_dir_all(target.parent().unwrap()).unwrap();
    fs::write(target.with_extension("lua"), text).unwrap();
    fs::write(target.with_extension("rs"), expression).unwrap();
}

/// Adds the file's name and text to `files`, after those of everything that it includes. Each file comes once.
fn collect(name: &str, includers: &mut Vec<String>, files: &mut Vec<(String, String)>) {
    assert!(!includers.iter().any(|includer| includer == name), "lua/{name}.lua includes itself: {includers:?}");
    if files.iter().any(|(known, _)| known == name) {
        return;
    }
    let text = fs::read_to_string(format!("lua/{name}.lua"))
        .unwrap_or_else(|error| panic!("cannot read lua/{name}.lua, included by {includers:?}: {error}"));
    includers.push(name.into());
    header(&text, "include").for_each(|included| collect(included, includers, files));
    includers.pop();
    files.push((name.into(), text));
}

/// The names that the script and its includes declare under `---@class Request`. An optional one ends in `?`.
fn request_fields(text: &str) -> Vec<&str> {
    let classes = text.split("---@class Request\n").skip(1);
    let fields = classes.flat_map(|class| class.lines().map_while(|line| line.strip_prefix("---@field ")));
    fields.filter_map(|field| field.split(' ').next()).collect()
}

/// The comma-separated values of every `-- key: …` line.
fn header<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = text.lines().filter_map(move |line| line.strip_prefix("-- ")?.strip_prefix(key)?.strip_prefix(": "));
    lines.flat_map(|values| values.split(',')).map(str::trim)
}
