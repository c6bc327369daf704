# docker compose -f deploy/compose.yaml up --build
# Settings go in minutebook.env beside this file, as NAME=value lines.
name: minutebook

services:
  minutebook:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file:
      - path: minutebook.env
        required: false
    # For this machine alone. To serve others, put a TLS proxy in front.
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - home:/var/lib/minutebook
    # PostgreSQL's parallel queries need more than the default.
    shm_size: 256mb
    restart: unless-stopped
    stop_grace_period: 1m
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz")
      start_period: 5m

volumes:
  home:
