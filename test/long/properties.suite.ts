// The seeded properties of `npm test` again, where `runLength` gives each its long run.
import "../incremental.test.ts"
import "../model.test.ts"
import "../sources/markdown-pieces.test.ts"
import "../sources/yaml-properties.test.ts"
