# Open Job Description template: a crowd in shards, then one task that checks and merges them.
# To try it: openjd run crowd.openjd.yaml -p Recipe=town.toml -p Out=town
specificationVersion: jobtemplate-2023-09
name: Genetic Characters crowd
parameterDefinitions:
  - name: Recipe
    description: A recipe that names its source, or the crowd.json of a crowd to write again.
    type: PATH
    objectType: FILE
    dataFlow: IN
  - name: Out
    description: The crowd's folder.
    type: PATH
    objectType: DIRECTORY
    dataFlow: INOUT
  - name: Shards
    description: How many tasks share the files.
    type: INT
    minValue: 1
    maxValue: 1024
    default: 4
  - name: Workers
    description: Processes for each task.
    type: INT
    minValue: 1
    maxValue: 256
    default: 1
  - name: Program
    description: The program that pip installed on the farm's machines.
    type: STRING
    default: genetic
steps:
  - name: Write
    parameterSpace:
      taskParameterDefinitions:
        - name: Shard
          type: INT
          range: "1-{{Param.Shards}}"
    script:
      actions:
        onRun:
          command: "{{Param.Program}}"
          args:
            - crowd
            - "--recipe={{Param.Recipe}}"
            - "--out={{Param.Out}}"
            - "--workers={{Param.Workers}}"
            - "--shard={{Task.Param.Shard}}/{{Param.Shards}}"
          cancelation:
            mode: NOTIFY_THEN_TERMINATE
  # Needed where each task has its own copy of the folder. On a shared drive the last shard has merged.
  - name: Merge
    dependencies:
      - dependsOn: Write
    script:
      actions:
        onRun:
          command: "{{Param.Program}}"
          args:
            - crowd
            - "--recipe={{Param.Recipe}}"
            - "--out={{Param.Out}}"
            - "--workers={{Param.Workers}}"
          cancelation:
            mode: NOTIFY_THEN_TERMINATE
