//! `lobbyd dev` and `lobbyd token`.

use tempfile::TempDir;

use crate::support::*;

/// `lobbyd dev` in a folder of its own, finding the tests' Redis on its PATH.
fn dev(home: &TempDir) -> Launch {
    let program = Redis::program();
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    Launch::new(&["dev", "--listen", "127.0.0.1:0"]).in_dir(home.path()).env("PATH", &path).set("http.drain_ms", "100")
}

async fn start_dev(home: &TempDir) -> Node {
    let mut process = dev(home).spawn();
    let url_in = |line: &str| line.split_once("http://")?.1.split([' ', '/']).next()?.parse().ok();
    let node = Node { address: process.expect_line("dev prints its URL", url_in).await, process };
    assert_eq!(node.status("/readyz").await, 200, "the URL came before it worked");
    node
}

#[tokio::test]
async fn dev_needs_no_settings_and_keeps_its_data_and_secrets_between_runs() {
    let home = TempDir::new().unwrap();
    let mut first = start_dev(&home).await;
    first.process.expect_line("dev names its secrets", |line| line.contains("secrets.toml").then_some(())).await;
    assert_eq!(first.status("/").await, 200);
    let mut guest = first.guest("Bo").await;
    guest.send(WORLD, "remember me").await;
    let token = Launch::new(&["token", "--user", "ana"]).in_dir(home.path()).output().await;
    assert!(first.terminate().await.success());

    let second = start_dev(&home).await;

    let mut ana = second.hello(json!({"token": token.trim()})).await;
    assert_eq!(texts(&ana.whole_history(WORLD, 50).await), ["remember me"]);
    assert_eq!(second.resume(&guest).await.id(), guest.id());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_redis_of_dev_dies_with_it() {
    let home = TempDir::new().unwrap();
    let mut node = start_dev(&home).await;
    // Redis works in its data folder, which nothing outside this test uses.
    let folder = home.path().canonicalize().unwrap().join(".lobbyd");
    let redis_is_running = || {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.any(|process| process.path().join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&folder)))
    };
    assert!(redis_is_running());

    node.kill();

    eventually("Redis exits", async || !redis_is_running()).await;
    start_dev(&home).await.guest("Ana").await.send(WORLD, "running again").await;
}

#[tokio::test]
async fn dev_says_how_to_install_a_missing_redis() {
    let home = TempDir::new().unwrap();

    let complaint = dev(&home).env("PATH", home.path().to_str().unwrap()).failure().await;

    assert!(complaint.contains("redis-server") && complaint.contains("install"), "{complaint}");
}

#[tokio::test]
async fn token_signs_the_given_claims_with_the_configured_secret() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let command = Launch::new(&["token", "--user", "u1", "--name", "Ana", "--claim", r#"groups=["owls"]"#]);

    let token = command.set("auth.jwt_secret", SECRET).output().await;

    let mut ana = node.hello(json!({"token": token.trim()})).await;
    assert_eq!(ana.welcome["user"], json!({"id": "u1", "name": "Ana"}));
    ana.join("group:owls").await;
}
