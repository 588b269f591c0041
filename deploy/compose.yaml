# HAProxy, three nodes, Valkey and PostgreSQL on one machine, at https://localhost:8443.
# docs/how-to/deploy.md has the commands.
name: lobbyd

x-node: &node
  build: ..
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  depends_on:
    redis: { condition: service_healthy }
    postgres: { condition: service_healthy }
  networks: [front, back]
  # A stopping node needs http.drain_ms to close its sockets, and a few seconds more to answer its last requests.
  stop_grace_period: 25s
  ulimits:
    nofile: 65536
  environment:
    LOBBYD_REDIS__URL: redis://redis:6379
    LOBBYD_DATABASE__URL: postgres://lobbyd:${DATABASE_PASSWORD:?set it to random letters and digits}@postgres/lobbyd
    LOBBYD_AUTH__JWT_SECRET: ${JWT_SECRET:?set it to at least 32 random bytes}
    LOBBYD_AUTH__GUESTS: ${GUESTS:-false}
    LOBBYD_API__KEY: ${API_KEY:-}
    LOBBYD_ROOMS__TICKET_SECRET: ${TICKET_SECRET:-}
    LOBBYD_HTTP__TRUSTED_PROXIES: 172.28.0.2
    LOBBYD_HTTP__DRAIN_MS: "10000"
    LOBBYD_LOG__FORMAT: json

services:
  balancer:
    image: haproxy:3.0-alpine
    restart: unless-stopped
    depends_on: [node1, node2, node3]
    ports: ["8443:443"]
    networks:
      front: { ipv4_address: 172.28.0.2 }
    ulimits:
      nofile: 200000
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
      - ${CERTIFICATE:?set it to the absolute path of a PEM file with the certificate and its key}:/etc/haproxy/lobbyd.pem:ro

  node1: *node
  node2: *node
  node3: *node

  redis:
    image: valkey/valkey:9-alpine
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --maxmemory, 1gb, --maxmemory-policy, noeviction]
    networks: [back]
    volumes: [redis:/data]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      # These are read only when the volume is new. The database gets the user's name.
      POSTGRES_USER: lobbyd
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it to random letters and digits}
    networks: [back]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, because a new volume is set up by a temporary server that has only a Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lobbyd]
      interval: 2s
      start_period: 60s

networks:
  front:
    ipam:
      # The nodes trust 172.28.0.2 as their proxy. Docker assigns addresses only from the upper half of the subnet,
      # so that no container but the balancer can get that address.
      config: [{ subnet: 172.28.0.0/24, ip_range: 172.28.0.128/25 }]
  # Redis has no password here, so it is on a network that only the nodes can reach.
  back:
    internal: true

volumes:
  redis:
  postgres:
