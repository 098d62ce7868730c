import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ContextCompiler } from "../../services/ContextCompiler.ts"
import type { Files } from "../../services/Files.ts"
import type { Git } from "../../services/Git.ts"
import type { Journal } from "../../services/Journal.ts"
import type { SourceIndex } from "../../services/SourceIndex.ts"
import type { Tokenizer } from "../../services/Tokenizer.ts"
import type { Workspace } from "../../services/Workspace.ts"
import { capturedServices } from "../lifetimes.ts"

const compiler = Effect.promise(() => import("./compile.ts"))

export const ContextCompilerLive = Layer.effect(
  ContextCompiler,
  Effect.map(capturedServices<Files | Git | SourceIndex | Journal | Tokenizer | Workspace>(), (services) =>
    ContextCompiler.of({
      bootstrap: (request) => Effect.flatMap(compiler, ({ bootstrap }) => Effect.provide(bootstrap(request), services)),
      terms: (request) => Effect.flatMap(compiler, ({ terms }) => Effect.provide(terms(request), services)),
      compile: (request) => Effect.flatMap(compiler, ({ compile }) => Effect.provide(compile(request), services))
    })
  )
)
