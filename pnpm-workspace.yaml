packages:
  - packages/*
  - apps/*
  - examples/*
  - bench
  - tests

allowBuilds:
  "@riaskov/mmap-io": true
  classic-level: true
  koffi: true
  pnpm: true
