//! Publishes without a script, for messages that change nothing in Redis.

use redis::{Cmd, Value};

use super::{client::Redis, key_prefix::KeyPrefix};
use crate::protocol::{Error, Result};

impl Redis {
    /// Tries once, and does not wait for a connection.
    pub async fn publish(&self, channel: &KeyPrefix, message: &[u8]) -> Result<()> {
        let primary = self.routes.load().owner(channel.slot).cloned().ok_or_else(Error::unavailable)?;
        let mut connection = primary.commands().map_err(|_| Error::unavailable())?;
        let mut command = Cmd::with_capacity(3, "SPUBLISH".len() + channel.name.len() + message.len());
        command.arg("SPUBLISH").arg(channel.name()).arg(message);
        match connection.send_packed_command(&command).await {
            Ok(Value::ServerError(_)) => self.rediscover.notify_one(),
            Ok(_) => return Ok(()),
            Err(_) => primary.suspect.notify_one(),
        }
        Err(Error::unavailable())
    }
}
