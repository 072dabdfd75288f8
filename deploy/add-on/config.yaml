name: Hearthbeat
version: "0.7.0"
slug: hearthbeat
description: Learns the routine of a person living alone, and says when something is off.
arch: [aarch64, amd64]
startup: application
boot: auto
homeassistant_api: true
services: ["mqtt:want"]
backup: cold
watchdog: http://[HOST]:[PORT:8470]/healthz
ports:
  8470/tcp: null
ports_description:
  8470/tcp: The pages and the API. Closed until you give it a port.
options:
  name: Home
  notify: null
  sensitivity: normal
schema:
  name: str
  notify: password
  sensitivity: list(normal|high)
  public_url: url?
  heartbeat_url: url?
  home_toml: str?
