- id: spvls-check
  name: spvls check
  description: Validate SPIR-V assembly, binaries, and Amber, VkScript and shader_test files
  entry: spvls check --force-exclude --format concise
  language: python
  language_version: python3.15
  files: \.(spvasm|spv|amber|vkscript|shader_test)$
  # spvls starts its own worker processes.
  require_serial: true

- id: spvls-fmt
  name: spvls fmt
  description: Format SPIR-V assembly
  entry: spvls fmt --force-exclude
  language: python
  language_version: python3.15
  files: \.spvasm$
