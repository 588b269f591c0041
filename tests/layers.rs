//! Imports run one way. This reads the source, and fails on any import that does not.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each module may use only those before it. The folders under `lua/` have the same names and the same order.
#[rustfmt::skip]
const LAYERS: &[&str] = &[
    "clock", "http_client", "protocol", "config", "telemetry", "auth", "tls",
    "runtime",
    "redis", "database", "context", "recorder",
    "delivery",
    "session", "personal_data",
    "jobs", "write_through", "webhooks",
    "settings", "filter", "sanctions", "accounts",
    "presence", "cards", "profiles", "saves", "items",
    "activity", "nodes", "offline", "social", "rewards", "guilds",
    "seats",
    "lobby", "boards", "ratings",
    "rooms", "servers",
    "chat", "relay", "shared_state", "matchmaking", "player_results", "nearby",
    "parties", "moderation", "schedule", "audit",
    "app", "backup",
    "gateway", "api", "pages",
    "server", "dev", "cli",
];

/// A module's path below `crate`.
type Module = Vec<String>;

#[test]
fn a_module_uses_only_the_layers_before_it() {
    let mut faults = Vec::new();
    for (module, used) in imports() {
        let Some(own) = layer_of(&module) else { continue };
        let is_later = |target: &&Module| layer_of(target).is_none_or(|layer| rank(layer) > rank(own));
        let later = used.iter().filter(is_later);
        faults.extend(later.map(|target| format!("{} uses crate::{}", module.join("::"), target.join("::"))));
    }
    assert_none(&faults);
}

#[test]
fn the_files_of_a_layer_do_not_import_each_other_in_a_circle() {
    let mut imports = imports();
    for (module, used) in &mut imports {
        used.retain(|target| target != module && layer_of(target) == layer_of(module));
    }
    let mut faults = Vec::new();
    for (module, used) in &imports {
        let leads_back = used.iter().filter(|target| reachable(&imports, target).contains(module));
        faults.extend(leads_back.map(|target| format!("{} uses {}", module.join("::"), target.join("::"))));
    }
    assert_none(&faults);
}

#[test]
fn a_feature_shows_others_only_its_mod_rs() {
    let is_in_feature = |file: &PathBuf| file.starts_with("src/features") && !file.ends_with("features/mod.rs");
    let has_public_module = |file: &PathBuf| read(file).lines().any(|line| line.starts_with("pub mod "));
    let faults = files("src", "rs").into_iter().filter(is_in_feature).filter(has_public_module);
    assert_none(&faults.map(|file| format!("{} has a `pub mod`", file.display())).collect::<Vec<_>>());
}

#[test]
fn a_script_includes_only_from_the_layers_before_it() {
    let rank_of = |name: &str| name.split('/').next().filter(|folder| *folder != "lib").map(rank);
    let mut faults = Vec::new();
    for file in files("lua", "lua") {
        let (name, text) = (file.strip_prefix("lua").unwrap().to_str().unwrap(), read(&file));
        let includes = text.lines().filter_map(|line| line.strip_prefix("-- include: "));
        let later = includes.flat_map(|names| names.split(", ")).filter(|included| rank_of(included) > rank_of(name));
        faults.extend(later.map(|included| format!("lua/{name} includes {included}")));
    }
    assert_none(&faults);
}

/// A task that is spawned directly can die unnoticed.
#[test]
fn a_node_spawns_tasks_only_through_its_supervisor() {
    let is_exempt =
        |file: &PathBuf| ["src/runtime", "src/dev", "src/cli"].iter().any(|folder| file.starts_with(folder));
    let spawns = |file: &PathBuf| {
        let code = without_tests(read(file).parse().unwrap()).into_iter().collect::<TokenStream>();
        code.to_string().contains("tokio :: spawn")
    };
    let faults = files("src", "rs").into_iter().filter(|file| !is_exempt(file)).filter(spawns);
    assert_none(&faults.map(|file| format!("{} calls tokio::spawn", file.display())).collect::<Vec<_>>());
}

#[test]
fn imports_are_found_in_groups_in_expressions_and_in_macros() {
    let source = "use crate::{a::{b, C as _}, d}; fn f() { super::e::g(); m!(child::h) } mod tests { use crate::z; }";
    let mut found = Vec::new();
    find_paths(without_tests(source.parse().unwrap()), &[], &mut found);
    let found: Vec<_> = found.iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["crate::a::b", "crate::a::C", "crate::d", "super::e::g", "child::h"]);
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

fn rank(layer: &str) -> usize {
    LAYERS.iter().position(|known| *known == layer).unwrap_or_else(|| panic!("give `{layer}` its place in LAYERS"))
}

/// None for the crate's root and for `features/mod.rs`, which only list modules.
fn layer_of(module: &Module) -> Option<&str> {
    module.iter().map(String::as_str).find(|name| *name != "features")
}

fn reachable<'a>(imports: &'a BTreeMap<Module, BTreeSet<Module>>, from: &'a Module) -> BTreeSet<&'a Module> {
    let (mut seen, mut next) = (BTreeSet::new(), vec![from]);
    while let Some(module) = next.pop() {
        next.extend(imports[module].iter().filter(|target| seen.insert(*target)));
    }
    seen
}

/// For each file, the files that it names something of.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let sources: BTreeMap<_, _> = files("src", "rs").iter().map(|file| (module_of(file), read(file))).collect();
    let resolve = |from: &Module, path: Vec<String>| {
        let mut target = from.clone();
        for name in &path {
            match name.as_str() {
                "$" => break,
                "crate" => target.clear(),
                "super" => drop(target.pop()),
                "self" => {}
                _ => target.push(name.clone()),
            }
        }
        while !sources.contains_key(&target) {
            target.pop();
        }
        target
    };
    let imports_of = |(module, source): (&Module, &String)| {
        let mut paths = Vec::new();
        find_paths(without_tests(source.parse().unwrap()), &[], &mut paths);
        (module.clone(), paths.into_iter().map(|path| resolve(module, path)).collect())
    };
    sources.iter().map(imports_of).collect()
}

/// Collects every path of two names or more. `prefix` is what stands before the braces of a `use` group.
fn find_paths(tokens: Vec<TokenTree>, prefix: &[String], found: &mut Vec<Vec<String>>) {
    let (mut path, mut colons, mut is_alias) = (prefix.to_vec(), 0, false);
    for token in tokens.into_iter().map(Some).chain([None]) {
        match &token {
            Some(TokenTree::Punct(punct)) if punct.as_char() == ':' => {
                colons += 1;
                continue;
            }
            // A macro's `$crate::…` is an import of the file that uses the macro.
            Some(TokenTree::Punct(punct)) if punct.as_char() == '$' => {
                path = vec!["$".into()];
                colons = 2;
                continue;
            }
            Some(TokenTree::Ident(name)) if colons == 2 => path.push(name.to_string()),
            Some(TokenTree::Group(group)) if colons == 2 && group.delimiter() == Delimiter::Brace => {
                find_paths(group.stream().into_iter().collect(), &path, found);
                path.truncate(prefix.len());
            }
            _ => {
                let ended = std::mem::replace(&mut path, prefix.to_vec());
                found.extend(Some(ended).filter(|ended| ended.len() > prefix.len().max(1)));
                match &token {
                    Some(TokenTree::Ident(name)) if name == "as" => is_alias = !prefix.is_empty(),
                    Some(TokenTree::Ident(_)) if std::mem::take(&mut is_alias) => {}
                    Some(TokenTree::Ident(name)) => path.push(name.to_string()),
                    Some(TokenTree::Group(group)) => find_paths(group.stream().into_iter().collect(), &[], found),
                    _ => {}
                }
            }
        }
        colons = 0;
    }
}

/// A file's unit tests come last, and may use anything.
fn without_tests(source: TokenStream) -> Vec<TokenTree> {
    let mut tokens: Vec<_> = source.into_iter().collect();
    let start = tokens.windows(2).position(|pair| pair[0].to_string() == "mod" && pair[1].to_string() == "tests");
    if let Some(start) = start {
        tokens.drain(start..start + 3);
    }
    tokens
}

fn module_of(file: &Path) -> Module {
    let path = file.strip_prefix("src").unwrap().with_extension("");
    let names = path.iter().map(|name| name.to_string_lossy().into_owned());
    names.filter(|name| name != "mod" && name != "lib").collect()
}

fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension)
            && !path.ends_with("tests.rs")
            && path != Path::new("src/main.rs")
        {
            found.push(path);
        }
    }
    found
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}
