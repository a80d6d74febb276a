# `docker compose up` starts what `./run up` starts. See docs/compose.md.
name: evarium

x-service: &service
  build: .
  init: true
  restart: unless-stopped
  mem_limit: 512m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-agent: &agent
  <<: *service
  environment: &agent-environment
    EVARIUM_BROKER_FILE: /invite/url
  depends_on:
    keys:
      condition: service_completed_successfully
    broker:
      condition: service_started

x-health: &health
  interval: 30s
  timeout: 10s
  retries: 3
  start_period: 60s

x-soccer: &soccer
  <<: *agent
  profiles: [soccer]
  mem_limit: 2g

x-team-health: &team-health
  <<: *health
  start_period: 180s # a first start compiles the player

x-cluster: &cluster
  <<: *service
  profiles: [cluster]
  entrypoint: [dask]
  networks: [cluster]
  mem_limit: 2g
  healthcheck:
    <<: *health
    test:
      - CMD
      - python
      - -c
      - import socket, sys; socket.create_connection(tuple(sys.argv[1].split(":")))
      - scheduler:8786

services:
  # Makes the keys on the first start. Each agent's volume gets that agent's invite and no other.
  keys:
    <<: *service
    restart: "no"
    network_mode: none
    command:
      - invite
      - --operator
      - --host=broker:7770
      - --save=/invites/{name}/url
      - directory
      - world
      - renderer
      - mapper
      - evolution
      - arcade
      - console
      - stadium
      - player-left
      - player-right
    volumes:
      - broker-state:/state
      - directory-invite:/invites/directory
      - world-invite:/invites/world
      - renderer-invite:/invites/renderer
      - mapper-invite:/invites/mapper
      - evolution-invite:/invites/evolution
      - arcade-invite:/invites/arcade
      - console-invite:/invites/console
      - stadium-invite:/invites/stadium
      - team-left-invite:/invites/player-left
      - team-right-invite:/invites/player-right

  broker:
    <<: *service
    command: [broker, --listen=0.0.0.0:7770]
    mem_limit: 1g
    environment:
      EVARIUM_HOST: ${EVARIUM_BIND:-127.0.0.1}
    ports: ["${EVARIUM_BIND:-127.0.0.1}:7770:7770"]
    volumes: [broker-state:/state]
    ulimits:
      nofile: 16384
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, broker]

  directory:
    <<: *agent
    command: [agent, directory]
    volumes: [directory-invite:/invite:ro]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, directory]

  world:
    <<: *agent
    command: [agent, world, "--world=${EVARIUM_WORLD:-courtyard}"]
    mem_limit: 2g
    volumes: [world-invite:/invite:ro]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, world]

  renderer:
    <<: *agent
    command: [agent, renderer]
    mem_limit: 2g
    volumes: [renderer-invite:/invite:ro]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, renderer]

  mapper:
    <<: *agent
    command: [agent, mapper]
    mem_limit: 2g
    volumes: [mapper-invite:/invite:ro, mapper-state:/state]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, mapper]

  evolution:
    <<: *agent
    command: [agent, evolution, "--set=scheduler=${EVARIUM_SCHEDULER:-}"]
    networks: [default, cluster]
    mem_limit: 4g
    volumes: [evolution-invite:/invite:ro, evolution-state:/state]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, evolution]

  arcade:
    <<: *agent
    command: [agent, arcade]
    mem_limit: 1g
    volumes: [arcade-invite:/invite:ro]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, arcade]

  # EVARIUM_SCHEDULER=scheduler:8786 docker compose --profile cluster up --scale worker=4
  scheduler:
    <<: *cluster
    command: [scheduler, --host=0.0.0.0:8786, --no-dashboard, --dashboard-address=127.0.0.1:0]

  worker:
    <<: *cluster
    command:
      - worker
      - scheduler:8786
      - --nthreads=1
      - --no-nanny
      - --no-dashboard
      - --dashboard-address=127.0.0.1:0
    depends_on:
      scheduler:
        condition: service_started

  # Its log has the link. That gives the operator's rights, so EVARIUM_BIND does not open its port.
  console:
    <<: *agent
    command: [agent, console, --set=listen=0.0.0.0:7780]
    ports: ["127.0.0.1:7780:7780"]
    volumes: [console-invite:/invite:ro, console-state:/state]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, console]

  # The profile `soccer`. A team is eleven processes, forked from one.
  stadium:
    <<: *soccer
    command: [agent, stadium]
    volumes: [stadium-invite:/invite:ro]
    healthcheck:
      <<: *health
      test: [CMD, evarium, ping, stadium]

  team-left:
    <<: *soccer
    command: [squad, player-left, "--team=${EVARIUM_LEFT:-champion}"]
    volumes: [team-left-invite:/invite:ro]
    healthcheck:
      <<: *team-health
      test: [CMD, evarium, ping, player-left-11]

  team-right:
    <<: *soccer
    command: [squad, player-right, "--team=${EVARIUM_RIGHT:-scripted}"]
    volumes: [team-right-invite:/invite:ro]
    healthcheck:
      <<: *team-health
      test: [CMD, evarium, ping, player-right-11]

networks:
  # Dask runs whatever it is sent, so nothing but the evolution master can reach it.
  cluster:
    internal: true

volumes:
  console-invite:
  console-state:
  broker-state:
  mapper-state:
  directory-invite:
  world-invite:
  renderer-invite:
  mapper-invite:
  evolution-invite:
  evolution-state:
  arcade-invite:
  stadium-invite:
  team-left-invite:
  team-right-invite:
