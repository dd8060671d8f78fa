# A push adds and updates fantail's own items, and nothing else.
defaultTs: bun
includes:
  - f/fantail/**
# Never delete what this folder lacks. It needs the wmill that fantail pins, so run it as `npx wmill`.
keepDeleted: true
includeTriggers: true
# Resources and secrets are made in Windmill. Schedules are created once, by `npx fantail schedules`.
skipResources: true
skipVariables: true
skipSecrets: true
includeSchedules: false
skipWorkspaceDependencies: true
skipDatatableMigrations: true
syncBehavior: v1
