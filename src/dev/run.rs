//! `lobbyd dev`: a node that needs no settings.

use std::{
    fs::{self, DirBuilder, OpenOptions},
    io::Write,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use tokio::net::TcpListener;

use super::{
    backend::Backend,
    bots,
    private_redis::{POLL_INTERVAL, PrivateRedis},
    secrets::secrets_file,
    sign_in,
};
use crate::{
    config::Config,
    recorder::{Identity, detach, identity_in_redis},
};

/// There is no other node for a crowd to move to.
const LONGEST_DRAIN_MS: u64 = 200;
const DATABASE_FILE: &str = "lobbyd.db";

pub async fn run(mut config: Config, listener: TcpListener, bots: u16, stop: impl Future<Output = ()>) -> Result<()> {
    let program = PrivateRedis::find_program()?;
    let (folder, secrets) = (config.dev.dir.clone(), std::path::absolute(secrets_file(&config))?);
    prepare(&folder, &secrets).with_context(|| format!("cannot write to {}", folder.display()))?;
    let kept = Config::from_file(&secrets)?;
    for (setting, made) in [
        (&mut config.auth.jwt_secret, kept.auth.jwt_secret),
        (&mut config.rooms.ticket_secret, kept.rooms.ticket_secret),
        (&mut config.api.key, kept.api.key),
        (&mut config.api.webhook_secret, kept.api.webhook_secret),
    ] {
        if setting.is_empty() {
            *setting = made;
        }
    }
    let redis = PrivateRedis::start(&program, &folder.join("redis")).await?;
    (config.redis.url, config.redis.sentinels, config.redis.master) = (redis.url.clone(), Default::default(), None);
    if config.database.url.is_none() {
        config.database.url = Some(format!("sqlite://{}", folder.join(DATABASE_FILE).display()).as_str().into());
    }
    detach_other_database(&config).await?;
    (config.auth.guests, config.parties.enabled) = (true, true);
    // The bots and the addresses that are printed use one plain port, whatever a production file says.
    (config.http.tls_cert_file, config.http.tls_key_file, config.http.admin_listen) = (None, None, None);
    config.http.drain_ms = config.http.drain_ms.min(LONGEST_DRAIN_MS);

    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
    let address = reachable(listener.local_addr()?);
    let backend = if bots > 0 { Some(Backend::open(&mut config, &http, address).await?) } else { None };
    let settings = config.clone();
    tokio::spawn(async move {
        announce(http, format!("http://{address}/"), secrets).await;
        if let Some(backend) = backend {
            backend.start(bots).await;
        }
        bots::play(&settings, address, bots).await;
    });
    let sign_in = sign_in::routes(&mut config);
    let outcome = crate::server::serve_with(sign_in, config, listener, stop).await;
    redis.stop().await;
    outcome
}

/// The private Redis follows the database, if its file has been deleted or `database.url` has changed.
async fn detach_other_database(config: &Config) -> Result<()> {
    let context = crate::context::Context::start(config.clone())?;
    let (redis, database) = (&context.redis, context.database.as_ref().context("database.url is not set")?);
    database.migrate().await?;
    redis.check_format().await?;
    let own = Identity::read(&mut database.connect().await?).await?;
    if identity_in_redis(redis).is_some_and(|named| own.is_none_or(|own| !own.may_use(&named))) {
        detach(redis).await?;
    }
    database.close().await;
    redis.close();
    context.supervisor.stop();
    Ok(())
}

/// Browsers refuse 0.0.0.0.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

/// Waits until the node is ready, so that the URL works and comes after the log of the start.
async fn announce(http: reqwest::Client, url: String, secrets: PathBuf) {
    while !http.get(format!("{url}readyz")).send().await.is_ok_and(|response| response.status().is_success()) {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    println!("Secrets:  {}\nDemo:     {url}\nOperator: {url}operator/", secrets.display());
}

fn prepare(folder: &Path, secrets: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    if secrets.exists() {
        return Ok(());
    }
    fs::write(folder.join(".gitignore"), "*\n")?;
    let [jwt, ticket, key, webhook] = rand::random::<[[u8; 32]; 4]>();
    let (jwt, ticket, key, webhook) =
        (hex::encode(jwt), hex::encode(ticket), hex::encode(key), BASE64_STANDARD.encode(webhook));
    let text = format!(
        "[auth]\njwt_secret = \"{jwt}\"\n\n[rooms]\nticket_secret = \"{ticket}\"\n\n\
         [api]\nkey = \"{key}\"\nwebhook_secret = \"whsec_{webhook}\"\n"
    );
    OpenOptions::new().write(true).create_new(true).mode(0o600).open(secrets)?.write_all(text.as_bytes())
}
