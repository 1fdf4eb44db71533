FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/airlock ./cmd/airlock

FROM debian:13-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /var/lib/airlock --shell /usr/sbin/nologin airlock \
 && install -d -o airlock -g airlock -m 700 /var/lib/airlock
COPY --from=build /out/airlock /usr/local/bin/

# The settings are /etc/airlock/config.toml. All that airlock writes is in its home.
ENV HOME=/var/lib/airlock XDG_CONFIG_HOME=/etc
USER 10001:10001
VOLUME /var/lib/airlock
EXPOSE 8080
HEALTHCHECK --start-period=30s --timeout=5s \
 CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '^HTTP/1.. 200' <&3"]
ENTRYPOINT ["airlock"]
CMD ["serve", "--listen", ":8080"]
