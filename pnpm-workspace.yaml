packages:
  - packages/*
  - apps/*
  - bench
  - tests

allowBuilds:
  "@riaskov/mmap-io": true
  koffi: true
  pnpm: true
