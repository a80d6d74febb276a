# From the top of the repository, to which the paths here are relative:
#   docker compose -f compose.yaml -f examples/guide/compose.override.yaml up --build
services:
  world:
    command: [agent, world, "--world=${EVARIUM_WORLD:-office}"]

  # Only this one-shot service sees the broker's keys. It leaves the guide's invite in a volume.
  guide-invite:
    build: .
    restart: "no"
    network_mode: none
    cap_drop: [ALL]
    command: [invite, guide, --host=broker:7770, --save=/invite/url]
    volumes: [broker-state:/state, guide-invite:/invite]
    depends_on:
      keys:
        condition: service_completed_successfully

  guide:
    build:
      context: examples/guide
      additional_contexts:
        evarium: service:guide-invite
    init: true
    restart: unless-stopped
    mem_limit: 1g
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      EVARIUM_BROKER_FILE: /invite/url
      GUIDE_THINKING_SECONDS: ${GUIDE_THINKING_SECONDS:-2}
    volumes: [guide-invite:/invite:ro]
    depends_on:
      guide-invite:
        condition: service_completed_successfully
      broker:
        condition: service_started
    healthcheck:
      test: [CMD, evarium, ping, guide]
      interval: 30s
      timeout: 10s
      start_period: 60s

volumes:
  guide-invite:
