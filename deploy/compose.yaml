# The bots with PostgreSQL. This folder needs .env, serve.env and config.toml: see docs/operations.md.
name: airlock

services:
  airlock:
    build: ..
    restart: unless-stopped
    # It reaps what git leaves behind.
    init: true
    # Runs get 20 seconds to finish.
    stop_grace_period: 30s
    ports:
      # Plain HTTP, for a proxy on this machine that adds TLS.
      - 127.0.0.1:8080:8080
    env_file:
      # A $ in a secret is only a $.
      - {path: serve.env, format: raw}
    environment:
      DATABASE_URL: postgres://airlock@postgres/airlock
      PGPASSWORD: ${POSTGRES_PASSWORD:?put it in deploy/.env}
    volumes:
      - home:/var/lib/airlock
      - {type: bind, source: ./config.toml, target: /etc/airlock/config.toml, read_only: true}
    read_only: true
    tmpfs: ["/tmp:size=1g"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    networks: [default, database]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      POSTGRES_USER: airlock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql
    networks: [database]
    healthcheck:
      # Over TCP, because the server that sets up a new database answers only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=airlock]
      interval: 5s
      start_period: 1m

networks:
  database: {internal: true}

volumes:
  home:
  postgres:
