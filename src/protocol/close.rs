/// Why the server closes a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Close {
    ProtocolError,
    InvalidUtf8,
    MessageTooLarge,
    Draining,
    TryAgainLater,
    NoHello,
    HeartbeatTimeout,
    SlowReader,
    CredentialsExpired,
    Linked,
    Flooding,
    InvalidCredentials,
    Revoked,
}

impl Close {
    pub fn code(self) -> u16 {
        match self {
            Self::ProtocolError => 1002,
            Self::InvalidUtf8 => 1007,
            Self::MessageTooLarge => 1009,
            Self::Draining => 1012,
            Self::TryAgainLater => 1013,
            Self::NoHello => 4000,
            Self::HeartbeatTimeout => 4001,
            Self::SlowReader => 4002,
            Self::CredentialsExpired | Self::Linked => 4003,
            Self::Flooding => 4004,
            Self::InvalidCredentials => 4500,
            Self::Revoked => 4501,
        }
    }
}
