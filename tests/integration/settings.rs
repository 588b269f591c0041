//! Settings from a file, the environment and flags.

use tempfile::TempDir;

use crate::support::*;

fn with_file(launch: Launch, dir: &TempDir, contents: &str) -> Launch {
    std::fs::write(dir.path().join("lobbyd.toml"), contents).unwrap();
    launch.in_dir(dir.path()).config("lobbyd.toml")
}

async fn heartbeat_of(launch: Launch) -> Value {
    let node = launch.ready().await;
    node.user("ana").await.welcome["heartbeat_ms"].take()
}

#[tokio::test]
async fn the_environment_overrides_the_file_and_a_flag_the_environment() {
    let (stack, dir) = (Stack::start().await, TempDir::new().unwrap());
    let from_file = || with_file(stack.serve(), &dir, "[presence]\nheartbeat_ms = 7000\n");

    assert_eq!(heartbeat_of(from_file()).await, 7000);
    assert_eq!(heartbeat_of(from_file().set("presence.heartbeat_ms", "8000")).await, 8000);

    let flagged = Redis::start().await;
    let without_sentinels = stack.serve().unset("redis.sentinels").unset("redis.master");
    let _node = without_sentinels.args(&["--redis-url", &flagged.url()]).ready().await;
    assert!(!flagged.keys("*").await.is_empty());
}

#[tokio::test]
async fn a_file_saved_on_windows_reads_the_same() {
    let (stack, dir) = (Stack::start().await, TempDir::new().unwrap());
    let contents = format!("\u{feff}[presence]\r\nheartbeat_ms = 7000\r\n\r\n[auth]\r\njwt_secret = \"{SECRET}\"\r\n");

    assert_eq!(heartbeat_of(with_file(stack.serve().unset("auth.jwt_secret"), &dir, &contents)).await, 7000);
}

#[tokio::test]
async fn a_secret_that_looks_like_a_number_is_kept_as_written() {
    const DIGITS: &str = "00123456789012345678901234567890123456789";
    let stack = Stack::with(&[("auth.jwt_secret", DIGITS)]).await;
    let node = stack.node().await;

    node.hello(json!({"token": sign(&json!({"sub": "ana", "exp": unix_seconds() + 600}), DIGITS)})).await;
}

#[tokio::test]
async fn a_misspelt_key_or_a_bad_value_stops_start_up_and_is_named() {
    let (stack, dir) = (Stack::start().await, TempDir::new().unwrap());
    let expect_named = async |launch: Launch, name: &str| {
        let complaint = launch.failure().await;
        assert!(complaint.to_lowercase().contains(name), "{name} is not named in: {complaint}");
    };

    for (contents, name) in [
        ("[chat]\nhistory_length = 5\n", "history_length"),
        ("[chatt]\nhistory_len = 5\n", "chatt"),
        ("[chat]\nhistory_len = \"many\"\n", "history_len"),
        ("[chat\n", "line 1"),
    ] {
        expect_named(with_file(stack.serve(), &dir, contents), name).await;
    }
    for (setting, value) in [
        ("chat.history_length", "5"),
        ("chat.history_len", "-1"),
        ("presence.heartbeat_ms", "0"),
        ("auth.guests", "perhaps"),
        ("log.format", "xml"),
        ("http.trusted_proxies", "everyone"),
        ("http.allowed_origins", "game.example"),
        ("http.allowed_origins", "https://game.example/play"),
        ("redis.url", "not a url"),
    ] {
        expect_named(stack.serve().set(setting, value), setting).await;
    }
    expect_named(stack.serve().config("missing.toml"), "missing.toml").await;
}

#[tokio::test]
async fn a_short_secret_is_refused_without_being_shown() {
    let stack = Stack::with(&[("auth.jwt_secret", "hunter2")]).await;

    let complaint = stack.serve().failure().await;

    assert!(complaint.contains("auth.jwt_secret") && !complaint.contains("hunter2"), "{complaint}");
}

#[tokio::test]
async fn serve_refuses_to_start_with_no_way_to_authenticate() {
    let stack = Stack::start().await;

    let complaint = stack.serve().unset("auth.jwt_secret").unset("auth.guests").failure().await;

    assert!(complaint.contains("auth.jwt_secret"), "{complaint}");
}
