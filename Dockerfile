FROM rust:1.95-slim-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock build.rs ./
COPY src src
COPY lua lua
COPY migrations migrations
COPY web-demo/public web-demo/public
RUN cargo build --release --locked --bin lobbyd

# The same Debian release as above, because the binary links to its C library.
FROM debian:bookworm-slim
# The certificates are for rediss:// and https:// peers; curl is for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin lobbyd
COPY --from=build /build/target/release/lobbyd /usr/local/bin/lobbyd

# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
ENV LOBBYD_HTTP__LISTEN=0.0.0.0:8080
EXPOSE 8080
# The second try is for a node with a certificate, which is made out to another name than 127.0.0.1.
HEALTHCHECK --interval=10s --timeout=3s --start-period=5s \
    CMD ["sh", "-c", "url=127.0.0.1:$(echo $LOBBYD_HTTP__LISTEN | sed 's/.*://')/healthz; \
        curl -fs --noproxy '*' http://$url || curl -fsSk --noproxy '*' https://$url"]

# No shell in between: lobbyd is PID 1 and drains on SIGTERM. Allow it more than http.drain_ms to
# stop, as with `docker run --stop-timeout 20`.
ENTRYPOINT ["lobbyd"]
CMD ["serve"]
