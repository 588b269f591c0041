//! The manual's examples and tables, checked against the program.

mod access;
mod database;
mod exchange;
mod guilds;
mod items;
mod live_settings;
mod offline;
mod one_machine;
mod ratings;
mod servers;

use std::collections::BTreeSet;

use lobbyd::Config;
use tempfile::{NamedTempFile, TempDir};

use self::exchange::{Placeholders, play};
use crate::support::*;

const GUIDE: &str = include_str!("../../../docs/how-to/rooms.md");
const PROTOCOL: &str = include_str!("../../../docs/reference/protocol.md");
const REFERENCE: &str = include_str!("../../../docs/reference/ops.md");
const LOGIN: &str = include_str!("../../../docs/how-to/login.md");
const CHAT: &str = include_str!("../../../docs/how-to/chat.md");
const SOCIAL: &str = include_str!("../../../docs/how-to/friends.md");
const MODERATION: &str = include_str!("../../../docs/how-to/moderation.md");
const PARTIES: &str = include_str!("../../../docs/how-to/parties.md");
const MATCHMAKING: &str = include_str!("../../../docs/how-to/matchmaking.md");
const RANKED: &str = include_str!("../../../docs/how-to/ranked.md");
const BOARDS: &str = include_str!("../../../docs/how-to/leaderboards.md");
const NOTICES: &str = include_str!("../../../docs/how-to/notices.md");
const PERSONAL_DATA: &str = include_str!("../../../docs/how-to/personal-data.md");
const PLAYERS: &str = include_str!("../../../docs/how-to/players.md");
const SAVES: &str = include_str!("../../../docs/how-to/saves.md");
const NEARBY: &str = include_str!("../../../docs/how-to/nearby.md");
const LINK: &str = include_str!("../../../docs/how-to/link.md");
const BACKEND: &str = include_str!("../../../docs/how-to/backend.md");
const CONFIGURATION: &str = include_str!("../../../docs/reference/configuration.md");

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    let found: Vec<_> = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(!found.is_empty(), "the page has no {language} block");
    found
}

/// In every table whose first column has this heading, each name in that column and the cell beside it.
fn entries<'a>(page: &'a str, heading: &str) -> Vec<(&'a str, &'a str)> {
    let tables = page.split("\n\n").filter(|paragraph| paragraph.starts_with(&format!("| {heading} |")));
    let cells = tables.flat_map(str::lines).map(|row| row.split('|').collect::<Vec<_>>());
    cells.flat_map(|cells| cells[1].split('`').skip(1).step_by(2).map(move |name| (name, cells[2].trim()))).collect()
}

fn load(toml: &str) -> Config {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, toml).unwrap();
    Config::load(Some(file.path())).unwrap_or_else(|error| panic!("{error:#} in:\n{toml}"))
}

/// The dotted name of every field that is not itself a table, read from the `Debug` form.
fn settings_of(config: &Config) -> BTreeSet<String> {
    let (mut tables, mut settings) = (Vec::<(usize, String)>::new(), BTreeSet::new());
    for line in format!("{config:#?}").lines() {
        let Some((name, _)) = line.trim_start().split_once(": ") else { continue };
        // A map's key that has a type of its own takes three lines, and this is the last.
        let name = if name == ")" { "\"any\"" } else { name };
        let depth = line.len() - line.trim_start().len();
        tables.retain(|(outer, _)| *outer < depth);
        let setting = tables.last().map_or_else(|| name.to_owned(), |(_, table)| format!("{table}.{name}"));
        tables.last().map(|(_, table)| settings.remove(table));
        settings.insert(setting.clone());
        tables.push((depth, setting));
    }
    // In the file, the tables of `game` are at the top.
    settings.iter().map(|setting| setting.trim_start_matches("game.").into()).collect()
}

async fn node_with(stack: &Stack, toml: &str) -> Node {
    let settings = NamedTempFile::new().unwrap();
    std::fs::write(&settings, toml).unwrap();
    stack.serve().config(settings.path()).ready().await
}

fn tokens() -> Placeholders {
    let mut known = Placeholders::default();
    known.set("<token>", &token("ana"));
    known.set("<Bo's token>", &token("bo"));
    known
}

/// Runs a page's shell commands, with the `api` function that the backend's page defines. Each must succeed.
async fn call_the_api_as_written(node: &Node, page: &str) {
    let api = blocks(BACKEND, "sh")[0].lines().next().unwrap();
    let mut shell = Process::command("sh");
    shell.args(["-ec", &format!("{api}\n{}", blocks(page, "sh").concat())]).env("no_proxy", "*");
    shell.env("API_KEY", API_KEY).env("LOBBY_URL", format!("http://{}", node.address));

    assert!(Process::spawn("the examples", &mut shell).exited().await.success());
}

#[tokio::test]
async fn the_guide_runs_as_written() {
    let home = TempDir::new().unwrap();
    let commands: Vec<Vec<_>> = blocks(GUIDE, "sh")[0].lines().map(|line| line.split(' ').skip(1).collect()).collect();
    let path = format!("{}:{}", Redis::program().parent().unwrap().display(), std::env::var("PATH").unwrap());
    let run = |command: &[&str]| Launch::new(command).in_dir(home.path()).env("PATH", &path);

    let node = run(&commands[0]).args(&["--listen", "127.0.0.1:0"]).ready().await;
    let mut known = Placeholders::default();
    known.set("<token>", run(&commands[1]).output().await.trim());

    play(&node, &blocks(GUIDE, "exchange").concat(), known).await;
}

#[tokio::test]
async fn the_protocols_examples_run_as_written() {
    for page in [PROTOCOL, LOGIN, CHAT, SOCIAL, MODERATION] {
        let (stack, mut known) = (Stack::start().await, Placeholders::default());
        known.set("<token>", &token_with("ana", json!({})));
        known.set("<moderator's token>", &token_with("mo", json!({"roles": ["moderator"]})));

        play(&stack.node().await, &blocks(page, "exchange").concat(), known).await;
    }
}

#[tokio::test]
async fn the_examples_of_parties_and_queues_run_as_written() {
    let run = async |page| {
        let stack = Stack::start().await;
        let (node, _) = stack.nodes_with_parties(blocks(page, "toml")[0], |node| node).await;
        play(&node, &blocks(page, "exchange").concat(), Placeholders::default()).await;
    };

    tokio::join!(run(PARTIES), run(MATCHMAKING), run(RANKED));
}

#[test]
fn the_pages_of_queues_have_the_real_defaults() {
    let least = "[queues.q]\nteams = { all = 2 }";
    let stated = [MATCHMAKING, RANKED].into_iter().flat_map(|page| entries(page, "Queue setting"));
    let stated = stated.filter(|(_, default)| default.starts_with('`'));
    let stated: String = stated.map(|(key, default)| [key, " = ", default.trim_matches('`'), "\n"].concat()).collect();
    assert_eq!(format!("{:?}", load(&format!("{least}\n{stated}"))), format!("{:?}", load(least)));
}

#[tokio::test]
async fn the_examples_of_boards_and_jobs_run_as_written() {
    let (stack, hook, settings) = (Stack::start().await, Webhook::start().await, NamedTempFile::new().unwrap());
    std::fs::write(&settings, blocks(BOARDS, "toml").concat()).unwrap();
    let node = hook.attach(stack.serve()).config(settings.path()).ready().await;

    let calls = blocks(BOARDS, "sh").concat() + &blocks(NOTICES, "sh").concat();
    for call in calls.lines().filter_map(|line| line.strip_prefix("api ")) {
        let (path, body) = call.split_once(" -d ").unwrap();
        node.api(&format!("POST {path}"), serde_json::from_str(body.trim_matches('\'')).unwrap()).await.ok();
    }

    play(&node, &blocks(BOARDS, "exchange").concat(), Placeholders::default()).await;
}

#[tokio::test]
async fn the_examples_of_cards_and_activity_run_as_written() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let node = node_with(&stack, blocks(PLAYERS, "toml")[0]).await;

    call_the_api_as_written(&node, PLAYERS).await;

    play(&node, &blocks(PLAYERS, "exchange").concat(), Placeholders::default()).await;
}

#[tokio::test]
async fn the_examples_of_saves_run_as_written() {
    let stack = Stack::with_database(Engine::Sqlite, &[("api.key", API_KEY)]).await;
    let (node, mut known) = (stack.node().await, Placeholders::default());
    known.set("<token>", &token("ana"));

    call_the_api_as_written(&node, SAVES).await;

    play(&node, &blocks(SAVES, "exchange").concat(), known).await;
}

#[tokio::test]
async fn the_examples_of_locations_run_as_written() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let node = node_with(&stack, blocks(NEARBY, "toml")[0]).await;

    call_the_api_as_written(&node, NEARBY).await;

    play(&node, &blocks(NEARBY, "exchange").concat(), Placeholders::default()).await;
}

#[tokio::test]
async fn the_examples_of_linking_run_as_written() {
    let (stack, mut known) = (Stack::with_database(Engine::Sqlite, &[]).await, Placeholders::default());
    let mut hook = Webhook::start().await;
    let node = hook.attach(stack.serve()).unset("api.key").ready().await;
    known.set("<token>", &token("ana"));

    play(&node, &blocks(LINK, "exchange").concat(), known).await;

    let written: Value = serde_json::from_str(blocks(LINK, "json")[0]).unwrap();
    let events = [hook.next().await.answer(200), hook.next().await.answer(200)];
    let first = events.iter().find(|event| event["data"]["kept"].is_null()).unwrap();
    let data = merged(written["data"].clone(), json!({"guest": first["data"]["guest"]}));
    assert_eq!((&first["type"], &first["data"]), (&written["type"], &data));
}

#[tokio::test]
async fn the_examples_of_export_and_erasure_run_as_written() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.ok("chat.send", json!({"channel": "public:world", "text": "hello"})).await;

    call_the_api_as_written(&node, PERSONAL_DATA).await;

    let history = node.user("bo").await.ok("chat.history", json!({"channel": "public:world"})).await;
    assert_eq!(history["messages"][0]["from"]["name"], "Erased");
}

#[tokio::test]
async fn every_op_in_the_reference_exists() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let ops = entries(REFERENCE, "Op");
    assert!(!ops.is_empty());

    for (op, _) in ops {
        assert_ne!(ana.request(op, json!({})).await["error"]["code"], "unknown_op", "{op}");
    }
}

#[test]
fn the_configuration_examples_load() {
    for example in [CONFIGURATION, BACKEND, LOGIN, RANKED].into_iter().flat_map(|page| blocks(page, "toml")) {
        assert_ne!(format!("{:?}", load(example)), format!("{:?}", load("")), "this sets nothing:\n{example}");
    }
}

#[test]
fn the_configuration_page_has_every_setting_and_no_other() {
    let conditions = entries(CONFIGURATION, "Condition");
    let documented = entries(CONFIGURATION, "Key").into_iter().flat_map(|(key, _)| match key {
        "buckets.enter" | "buckets.create" => conditions.iter().map(|(name, _)| format!("{key}.{name}")).collect(),
        _ => vec![key.replace("<name>", "\"any\"")],
    });

    let one_of_each = load("[[buckets]]\nname = \"any\"\n[boards.any]\n[ratings.any]\n[words.any]");
    let (documented, actual) = (documented.collect(), settings_of(&one_of_each));

    let differences: Vec<_> = actual.symmetric_difference(&documented).collect();
    assert!(differences.is_empty(), "only in the code, or only in docs/reference/configuration.md: {differences:?}");
}

#[test]
fn the_defaults_on_the_configuration_page_are_the_real_ones() {
    for (key, default) in entries(CONFIGURATION, "Key") {
        let table = key.split_once("<name>").map(|(table, _)| format!("[{table}any]"));
        let (defaults, key) = (format!("{:#?}", load(&table.unwrap_or_default())), key.replace("<name>", "any"));
        if let Some(value) = default.strip_prefix('`') {
            let stated = load(&format!("{key} = {}", value.trim_end_matches('`')));
            assert!(format!("{stated:#?}") == defaults, "the default of {key} is not {default}");
        }
    }
}
