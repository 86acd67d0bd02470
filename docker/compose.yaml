# Copy env.example to .env and fill it in. docs/operations.md has the rest.
name: loadline

x-loadline: &loadline
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{path: .env, required: false}]
  environment:
    DATABASE_URL: postgres://loadline:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres/loadline
    CELERY_BROKER_URL: redis://:${VALKEY_PASSWORD:?set it in docker/.env}@valkey:6379/0
    DJANGO_SECRET_KEY: ${DJANGO_SECRET_KEY:?set it in docker/.env}
    LOADLINE_URL: ${LOADLINE_URL:?set it in docker/.env}
  depends_on:
    postgres: {condition: service_healthy}
    valkey: {condition: service_healthy}

x-alive: &alive
  test: [CMD-SHELL, 'test -n "$$(find $$LOADLINE_HOME/alive -mmin -2)"']
  interval: 30s
  start_period: 2m

services:
  web:
    <<: *loadline
    command: [web, --bind, "0.0.0.0:8000"]
    ports: ["127.0.0.1:8000:8000"] # for a reverse proxy on the same machine
    healthcheck:
      test: # past any proxy that Docker sets for its containers
        [CMD, env, no_proxy=127.0.0.1, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 2m

  worker:
    <<: *loadline
    command: [worker]
    deploy: {replicas: 2}
    cpu_shares: 128 # of the usual 1024, so that pages come first on a busy machine
    healthcheck: *alive

  scheduler:
    <<: *loadline
    command: [scheduler]
    healthcheck: *alive

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: loadline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, loadline]
      interval: 5s
      start_period: 1m

  valkey: # it carries only the ids of jobs, which the scheduler sends again, so it keeps nothing
    image: valkey/valkey:9.1
    restart: unless-stopped
    command: [valkey-server, --save, "", --requirepass, "${VALKEY_PASSWORD:?set it in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?set it in docker/.env}
    healthcheck:
      test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  postgres:
