//! The page that leads from an empty server to a public game, and the unit that it installs.

use std::fs;
use std::os::unix::fs::MetadataExt;

use tempfile::TempDir;

use super::blocks;
use crate::support::*;

const PAGE: &str = include_str!("../../../docs/how-to/one-machine.md");

/// The rest of the page's first line of shell that has `start`.
fn after(start: &str) -> &'static str {
    blocks(PAGE, "sh").into_iter().flat_map(str::lines).find_map(|line| Some(line.split_once(start)?.1)).expect(start)
}

#[tokio::test]
async fn the_page_of_one_machine_runs_with_only_its_paths_and_ports_changed() {
    let (root, authority, admin_port) = (TempDir::new().unwrap(), Authority::create(), Port::reserve());
    let (redis, folder) = (Redis::with(Setup::plain(Topology::Single)).await, root.path().to_str().unwrap());
    let here = |text: &str| {
        let paths = ["/etc/lobbyd", "/var/lib/lobbyd", "/var/backups/lobbyd"];
        let text = paths.iter().fold(text.to_owned(), |text, path| text.replace(path, folder));
        text.replace("0.0.0.0:443", "127.0.0.1:0").replace("127.0.0.1:8081", &admin_port.address().to_string())
    };
    let lobbyd =
        |arguments: &str| Launch::new(&here(arguments).split(' ').collect::<Vec<_>>()).set("redis.url", &redis.url());
    for setting in blocks(PAGE, "text")[0].lines() {
        let (name, value) = setting.split_once(' ').unwrap();
        redis.run(&["CONFIG", "SET", name, value]).await;
    }
    let lineage = root.path().join("live");
    fs::create_dir(&lineage).unwrap();
    fs::copy(authority.certificate_file(), lineage.join("fullchain.pem")).unwrap();
    fs::copy(authority.key_file(), lineage.join("privkey.pem")).unwrap();
    let group = format!("-g {}", lineage.metadata().unwrap().gid());
    let script = format!("{}\nfor {}", after("--deploy-hook ").trim_matches('\''), after("for "));
    let mut shell = Process::command("sh");
    shell.args(["-ec", &here(&script).replace("-g lobbyd", &group)]).env("RENEWED_LINEAGE", &lineage);
    assert!(Process::spawn("the hook and the secrets", &mut shell).exited().await.success());
    fs::write(root.path().join("lobbyd.toml"), here(blocks(PAGE, "toml")[0])).unwrap();

    let report = lobbyd(after("runuser -u lobbyd -- /usr/local/bin/lobbyd ")).output().await;
    for topic in ["settings", "proxies", "eviction", "persistence"] {
        assert!(report.contains(&format!("ok      {topic}")), "{report}");
    }
    let unit = deploy_file("lobbyd.service");
    let serve = unit.lines().find_map(|line| line.strip_prefix("ExecStart=/usr/local/bin/lobbyd ")).unwrap();
    let mut node = lobbyd(serve).listening().await;
    let (public, admin) =
        (TlsEndpoint::trusting(&authority.ca_file(), node.address), Endpoint { address: admin_port.address() });
    public.becomes_ready().await;

    let mut ana = public.connect().await;
    ana.hello(json!({"guest": "Ana"})).await;
    ana.ok("save.put", json!({"key": "campaign", "value": "chapter three"})).await;
    let key = fs::read_to_string(root.path().join("api_key")).unwrap();
    let request = admin.http(reqwest::Method::GET, &format!("/api/v1/users/{}", ana.id())).bearer_auth(key.trim());
    assert_eq!(Answer::to(request).await.ok()["online"], true);
    for path in ["/", "/metrics", "/operator/", "/api/v1/openapi.json"] {
        assert_eq!(public.status(path).await, 404, "{path}");
    }

    let nightly = blocks(PAGE, "text")[1].trim().split_once("/usr/local/bin/lobbyd ").unwrap().1;
    lobbyd(&nightly.replace(r"$(date +\%a)", "Mon")).output().await;
    assert!(fs::read_to_string(root.path().join("Mon.backup")).unwrap().contains("chapter three"));
    assert!(node.terminate().await.success());
    ana.expect_close(1012).await;
}
