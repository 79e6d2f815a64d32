services:
  winnow:
    build: .
    env_file: .env
    environment:
      WINNOW_DATA_DIR: /data
    volumes:
      - data:/data
    init: true
    restart: unless-stopped
    stop_grace_period: 1m

volumes:
  data:
