//! Layers the file and the environment over the defaults.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use config::{ConfigError, Environment, File, FileFormat, Value};

use super::{
    game::Game,
    settings::Config,
    values::{Secret, read_settings},
};

const ENV_PREFIX: &str = "LOBBYD";
const SECTIONS: &[&str] = &[
    "REDIS",
    "RATINGS",
    "DATABASE",
    "AUTH",
    "API",
    "AUDIT",
    "CHAT",
    "SOCIAL",
    "OFFLINE",
    "MODERATION",
    "PRESENCE",
    "ROOMS",
    "RELAY",
    "SHARED",
    "PARTIES",
    "QUEUES",
    "LOBBY",
    "BOARDS",
    "CARDS",
    "PROFILES",
    "SAVES",
    "ITEMS",
    "CHECKINS",
    "QUESTS",
    "SHOP",
    "DRAWS",
    "WORDS",
    "REWARDS",
    "GUILDS",
    "NEARBY",
    "ACTIVITY",
    "LIMITS",
    "HTTP",
    "LOG",
    "DEV",
];

impl Config {
    /// Reads the TOML `file`, if any, and then the `LOBBYD_SECTION__KEY` environment variables.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        Self::load_over(&[], file)
    }

    /// As `load`, with more defaults: keys with TOML values, of which each is taken whole or not at all.
    pub(crate) fn load_over(defaults: &[(&str, &str)], file: Option<&Path>) -> Result<Self> {
        let read = |path: &Path| read_text(path).with_context(|| format!("cannot read {}", path.display()));
        let toml = file.map(read).transpose()?.unwrap_or_default();
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::from_layers(defaults, &toml, variables)
    }

    /// The file alone, whatever the environment says.
    pub(crate) fn from_file(path: &Path) -> Result<Self> {
        let read = read_text(path).and_then(|toml| Self::from_sources(&toml, std::iter::empty()));
        read.with_context(|| format!("cannot read {}", path.display()))
    }

    /// As `load`, from the text of a file and these environment variables.
    pub fn from_sources(toml: &str, variables: impl Iterator<Item = (String, String)>) -> Result<Self> {
        Self::from_layers(&[], toml, variables)
    }

    fn from_layers(
        defaults: &[(&str, &str)],
        toml: &str,
        variables: impl Iterator<Item = (String, String)>,
    ) -> Result<Self> {
        let environment = Environment::with_prefix(ENV_PREFIX).prefix_separator("_").separator("__").ignore_empty(true);
        let given = config::Config::builder()
            .add_source(File::from_str(toml, FileFormat::Toml))
            .add_source(environment.source(Some(settings_among(variables)?)));
        let alone = given.build_cloned().map_err(without_source_line)?;
        let unset = defaults.iter().filter(|(key, _)| alone.get::<Value>(key).is_err());
        let unset: String = unset.map(|(key, value)| format!("{key} = {value}\n")).collect();
        let mut tables = given.add_source(File::from_str(&unset, FileFormat::Toml)).build()?.cache.into_table()?;
        let game = Game::take_from(&mut tables)?;
        let mut config = Self { game, ..read_settings(tables.into())? };
        config.read_secret_files()?;
        config.validate()?;
        Ok(config)
    }

    fn read_secret_files(&mut self) -> Result<()> {
        let Self { redis, database, auth, api, rooms, .. } = self;
        for (key, secrets, file) in [
            ("redis.sentinels", &mut redis.sentinels.0, &redis.sentinels_file),
            ("auth.jwt_secret", &mut auth.jwt_secret.0, &auth.jwt_secret_file),
            ("api.key", &mut api.key.0, &api.key_file),
            ("api.webhook_secret", &mut api.webhook_secret.0, &api.webhook_secret_file),
            ("rooms.ticket_secret", &mut rooms.ticket_secret.0, &rooms.ticket_secret_file),
        ] {
            read_secrets(key, secrets, file)?;
        }
        for (name, named) in &mut api.keys {
            read_secrets(&format!("api.keys.{name}.key"), &mut named.key.0, &named.key_file)?;
        }
        if let Some(url) = secret_lines("redis.url", &redis.url_file)?.into_iter().next() {
            redis.url = url;
        }
        if let Some(url) = secret_lines("database.url", &database.url_file)?.into_iter().next() {
            database.url = Some(url);
        }
        if let Some(url) = secret_lines("api.webhook_url", &api.webhook_url_file)?.into_iter().next() {
            api.webhook_url = Some(url);
        }
        Ok(())
    }
}

/// Kubernetes and test runners set other `LOBBYD_` variables, so only those shaped like a setting count.
fn settings_among(variables: impl Iterator<Item = (String, String)>) -> Result<config::Map<String, String>> {
    let mut settings = config::Map::new();
    for (name, value) in variables {
        let Some(key) = name.strip_prefix(ENV_PREFIX).and_then(|rest| rest.strip_prefix('_')) else { continue };
        let set_by_kubernetes = key.contains("_PORT") || key.contains("_SERVICE_");
        if key.contains("__") {
            settings.insert(name, value);
        } else if let Some((section, rest)) = key.split_once('_')
            && SECTIONS.contains(&section)
            && !set_by_kubernetes
        {
            bail!("unknown setting {name}: two underscores follow the section, as in {ENV_PREFIX}_{section}__{rest}");
        }
    }
    Ok(settings)
}

/// A TOML error quotes the line at fault, which may hold a secret.
fn without_source_line(error: ConfigError) -> anyhow::Error {
    let text = error.to_string();
    let is_quoted = |line: &&str| line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|');
    anyhow!("settings file: {}", text.lines().filter(|line| !is_quoted(line)).collect::<Vec<_>>().join(": "))
}

/// Notepad and PowerShell save UTF-8 or UTF-16, with a byte-order mark that says which.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "save it as UTF-8");
    Ok(text.into_owned())
}

fn read_secrets(key: &str, secrets: &mut Vec<Secret>, file: &Option<PathBuf>) -> Result<()> {
    ensure!(file.is_none() || secrets.is_empty(), "set {key} or {key}_file, not both");
    secrets.extend(secret_lines(key, file)?);
    Ok(())
}

fn secret_lines(key: &str, file: &Option<PathBuf>) -> Result<Vec<Secret>> {
    let Some(path) = file else { return Ok(Vec::new()) };
    // The whole path shows that a relative one starts at the working folder, and not at the file of settings.
    let path = &std::path::absolute(path).unwrap_or_else(|_| path.clone());
    let text = read_text(path).with_context(|| format!("{key}_file: cannot read {}", path.display()))?;
    let lines: Vec<Secret> = text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Secret::from).collect();
    ensure!(!lines.is_empty(), "{key}_file: {} is empty", path.display());
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(toml: &str, variables: &[(&str, &str)]) -> Result<Config> {
        Config::from_sources(toml, variables.iter().map(|&(name, value)| (name.into(), value.into())))
    }

    fn refusal(toml: &str, variables: &[(&str, &str)]) -> String {
        format!("{:#}", load(toml, variables).unwrap_err())
    }

    #[test]
    fn the_environment_beats_the_file_and_keeps_digits_as_text() {
        let variables = [
            ("LOBBYD_CHAT__HISTORY_LEN", "7"),
            ("LOBBYD_API__KEY", "00123456789012345678"),
            ("LOBBYD_HTTP__TRUSTED_PROXIES", "10.0.0.0/8, ::1"),
            ("LOBBYD_REDIS_SERVICE_HOST", "set by Kubernetes"),
        ];
        let config = load("[chat]\nhistory_len = 5\nrate_limit = 3", &variables).unwrap();
        assert_eq!((config.chat.history_len, config.chat.rate_limit), (7, 3));
        assert_eq!(config.api.key[0].expose(), "00123456789012345678");
        assert_eq!(config.http.proxies().count(), 2);
    }

    #[test]
    fn an_added_default_gives_way_whole() {
        let defaults =
            [("queues.a.teams", "{ red = 2, blue = 2 }"), ("queues.a.accept_ms", "5"), ("activity.enabled", "true")];
        let variables = [("LOBBYD_ACTIVITY__ENABLED".into(), "false".into())];
        let config = Config::from_layers(&defaults, "queues.a.teams = { all = 3 }", variables.into_iter()).unwrap();
        let queue = config.game.queues.values().next().unwrap();
        assert_eq!((queue.players(), queue.accept_ms, config.activity.enabled), (3, 5, false));
    }

    #[test]
    fn a_misspelt_key_or_bad_value_is_named() {
        assert!(refusal("[chat]\nhistroy_len = 5", &[]).contains("chat.histroy_len"));
        assert!(refusal("[chat]\nhistory_len = \"many\"", &[]).contains("chat.history_len"));
        assert!(refusal("[chat]\nhistory_len = -1", &[]).contains("chat.history_len"));
        assert!(refusal("", &[("LOBBYD_CHAT__HISTROY_LEN", "5")]).contains("chat.histroy_len"));
        assert!(refusal("", &[("LOBBYD_CHAT_HISTORY_LEN", "5")]).contains("LOBBYD_CHAT__HISTORY_LEN"));
        assert!(refusal("[[buckets]]\nname = \"a\"\nenter.guest = false", &[]).contains("enter.guest"));
    }

    #[test]
    fn a_choice_is_read_in_any_case_and_a_wrong_one_gets_the_choices() {
        for (key, choice) in [
            ("boards.b.keep", "sum"),
            ("boards.b.order", "lowest"),
            ("boards.b.period", "weekly"),
            ("chat.filter_action", "refuse"),
            ("chat.hook_failure", "refuse"),
            ("log.format", "json"),
        ] {
            let read = |value: &str| format!("{:?}", load(&format!("{key} = {value:?}"), &[]).unwrap());
            assert_eq!(read(&choice.to_uppercase()), read(choice));
            let message = refusal(&format!("{key} = \"other\""), &[]);
            assert!(message.contains(key) && message.contains(choice), "{message}");
        }
    }

    #[test]
    fn a_fraction_is_kept_or_refused_and_never_rounded() {
        assert!(refusal("[cards.level]\nmin = 0.5\nmax = 9", &[]).contains("cards.level.min"));
        let toml =
            "[queues.q]\nteams.all = 2.0\nrating_window = 0.5\n[[buckets]]\nname = \"*\"\nenter.min_rating = 1.5";
        let queue = load(toml, &[]).unwrap().game.queues.into_values().next().unwrap();
        assert_eq!((queue.players(), queue.rating_window), (2, 0.5));
    }

    #[test]
    fn a_syntax_error_gives_the_line_but_not_its_secret() {
        let message = refusal("[auth]\njwt_secret = \"hunter2", &[]);
        assert!(message.contains("line 2") && !message.contains("hunter2"), "{message}");
    }
}
