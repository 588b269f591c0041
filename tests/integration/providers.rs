//! Several identity providers at once, each under `auth.providers`.

use crate::support::*;

const GOOGLE_CLIENT: &str = "407408718192.apps.googleusercontent.com";
const GOOGLE_SUB: &str = "110169484474386276334";
const APPLE_SUB: &str = "001234.5f2c0e7a9b1d4c6e8a0b2d4f6a8c0e1f.0923";

struct Provider {
    name: &'static str,
    issuer: &'static str,
    audience: &'static str,
    key: SigningKey,
    server: KeyServer,
}

impl Provider {
    async fn start(name: &'static str, issuer: &'static str, audience: &'static str) -> Self {
        // All keys have one id, so that only the signature tells providers apart.
        let key = SigningKey::rs256("key");
        Self { name, issuer, audience, server: KeyServer::start(&[&key]).await, key }
    }

    async fn google() -> Self {
        Self::start("google", "https://accounts.google.com", GOOGLE_CLIENT).await
    }

    async fn apple() -> Self {
        Self::start("apple", "https://appleid.apple.com", "com.example.game").await
    }

    fn token(&self, sub: &str, extra: Value) -> String {
        let now = unix_seconds();
        let claims = json!({"iss": self.issuer, "aud": self.audience, "sub": sub, "iat": now, "exp": now + 600});
        self.key.sign(&merged(claims, extra))
    }

    async fn log_in(&self, node: &Node, sub: &str, extra: Value) -> Client {
        node.hello(json!({"token": self.token(sub, extra)})).await
    }
}

fn trusting(launch: Launch, providers: &[&Provider]) -> Launch {
    providers.iter().fold(launch, |launch, provider| {
        let key = |key: &str| format!("auth.providers.{}.{key}", provider.name);
        let launch = launch.set(&key("jwks_url"), &provider.server.url);
        launch.set(&key("issuer"), provider.issuer).set(&key("audience"), provider.audience)
    })
}

#[tokio::test]
async fn google_apple_and_the_studios_own_tokens_work_side_by_side() {
    let (stack, google, apple) = (Stack::start().await, Provider::google().await, Provider::apple().await);
    let own = Provider::start("own", "https://sso.example", "game").await;
    let launch = stack.serve().set("auth.jwks_url", &own.server.url).set("auth.audience", "game");
    let node = trusting(launch, &[&google, &apple]).ready().await;

    for issuer in ["https://accounts.google.com", "accounts.google.com"] {
        let claims = json!({"iss": issuer, "azp": "407408718192-android.apps.googleusercontent.com",
            "email": "ana@gmail.com", "email_verified": true, "name": "Ana Lima", "given_name": "Ana"});
        let user = &google.log_in(&node, GOOGLE_SUB, claims).await.welcome["user"];
        assert_eq!(*user, json!({"id": format!("google:{GOOGLE_SUB}"), "name": "Ana Lima"}));
    }
    let claims = json!({"c_hash": "x4Lq", "email": "k3j@privaterelay.appleid.com", "email_verified": "true",
        "is_private_email": "true", "auth_time": unix_seconds(), "nonce_supported": true});
    let user = &apple.log_in(&node, APPLE_SUB, claims).await.welcome["user"];
    assert_eq!(*user, json!({"id": format!("apple:{APPLE_SUB}"), "name": "apple:001234.5f2c0e7a9b1d4c6e8a0"}));
    let unnamed = google.log_in(&node, "7", json!({"name": "bo@gmail.com"})).await;
    assert_eq!(unnamed.welcome["user"]["name"], "google:7");
    assert_eq!(own.log_in(&node, "7", json!({})).await.id(), "7");
    assert_eq!(node.user_with("7", json!({"aud": "game"})).await.id(), "7");
}

#[tokio::test]
async fn no_signer_yields_the_ids_of_another() {
    let (stack, google, apple) = (Stack::start().await, Provider::google().await, Provider::apple().await);
    let node = trusting(stack.serve(), &[&google, &apple]).ready().await;
    let as_google = json!({"iss": google.issuer, "aud": google.audience});

    assert_eq!(apple.log_in(&node, "google:7", json!({})).await.id(), "apple:google:7");
    assert_eq!(apple.log_in(&node, "guest:7", json!({})).await.id(), "apple:guest:7");
    assert_eq!(node.user_with("7", as_google.clone()).await.id(), "7");
    for token in [
        apple.token("7", as_google),
        google.token("7", json!({"aud": apple.audience})),
        google.token("7", json!({"iss": "https://accounts.google.com.example"})),
        google.token("", json!({})),
        google.token(&"7".repeat(250), json!({})),
        token("google:7"),
    ] {
        node.turns_away(&token, "unauthorized", 4500).await;
    }
}

#[tokio::test]
async fn a_providers_claims_give_rights_only_where_the_settings_name_them() {
    let (stack, google, apple) = (Stack::start().await, Provider::google().await, Provider::apple().await);
    let launch = stack.serve().set("auth.providers.apple.claims.roles", "roles");
    let node = trusting(launch.set("auth.providers.apple.claims.groups", "groups"), &[&google, &apple]).ready().await;
    let (claims, staff) = (json!({"roles": ["moderator"], "groups": ["staff"]}), json!({"channel": "group:staff"}));

    let mut stranger = google.log_in(&node, "7", claims.clone()).await;
    stranger.refused("mod.reports", json!({}), "forbidden").await;
    stranger.refused("chat.join", staff.clone(), "forbidden").await;

    let mut trusted = apple.log_in(&node, "7", claims).await;
    trusted.ok("mod.reports", json!({})).await;
    trusted.ok("chat.join", staff).await;
}

#[tokio::test]
async fn a_key_server_that_is_down_affects_no_other_provider() {
    for issuers in [["one", "two"], ["", ""]] {
        let (stack, down) = (Stack::start().await, Provider::start("down", issuers[0], "game").await);
        let up = Provider::start("up", issuers[1], "game").await;
        down.server.stall();
        let node = trusting(stack.serve(), &[&down, &up]).ready().await;

        assert_eq!(up.log_in(&node, "7", json!({})).await.id(), "up:7");
        node.turns_away(&down.token("7", json!({})), "unavailable", 1013).await;
        assert_eq!(up.log_in(&node, "7", json!({})).await.id(), "up:7");
    }
}

#[tokio::test]
async fn a_login_can_outlast_a_token_that_cannot_be_renewed() {
    let (stack, apple) = (Stack::start().await, Provider::apple().await);
    let node = trusting(stack.serve().set("auth.providers.apple.login_ttl_ms", "86400000"), &[&apple]).ready().await;
    let issued = unix_seconds() - 60;

    let ana = apple.log_in(&node, "7", json!({"iat": issued})).await;

    assert_eq!(node.resume(&ana).await.welcome["expires"], (issued + 86_400) * 1000);
    node.turns_away(&apple.token("7", json!({"iat": issued, "exp": issued + 1})), "unauthorized", 4003).await;
}

#[tokio::test]
async fn check_fetches_each_providers_keys() {
    let (stack, google, apple) = (Stack::start().await, Provider::google().await, Provider::apple().await);
    apple.server.answer(404, "");

    let mut check = trusting(stack.redis.attach(Launch::new(&["check"]), None), &[&google, &apple]).spawn();

    assert!(!check.exited().await.success());
    let report = check.stdout();
    assert!(report.contains("settings: valid") && report.contains("1 at auth.providers.google.jwks_url"), "{report}");
    assert!(report.contains("cannot fetch auth.providers.apple.jwks_url"), "{report}");
}
