# `docker compose up -d` runs the bot alone, with its embedded Postgres.
# `docker compose --profile gpu up -d` adds Postgres and a CUDA worker: see docs/scaling.md.

x-winnow: &winnow
  build:
    context: .
    target: cpu
  env_file: .env
  volumes:
    - data:/data
  init: true
  restart: unless-stopped
  stop_grace_period: 1m

services:
  winnow:
    <<: *winnow
    environment:
      WINNOW_DATA_DIR: /data

  worker:
    <<: *winnow
    profiles: [gpu]
    build:
      context: .
      target: cuda
    command: worker
    environment:
      WINNOW_DATA_DIR: /data
      # Reached only by the other containers, since no port is published.
      WINNOW_WORKER_LISTEN: 0.0.0.0:8765
    depends_on:
      postgres:
        condition: service_healthy
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  postgres:
    profiles: [gpu]
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: winnow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: pg_isready --host=127.0.0.1 --username=winnow
      interval: 5s
    shm_size: 1gb
    restart: unless-stopped

volumes:
  data:
  postgres:
