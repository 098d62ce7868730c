import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { identity } from "effect/Function"
import type * as Schema from "effect/Schema"
import type { AST } from "effect/SchemaAST"
import type { Services, ServicesFor } from "../../services/Services.ts"
import type { Launch } from "../../services/Workspace.ts"
import { decodeInput, type Mismatch } from "../../services/domain/decode.ts"
import { type AwrError, type InvalidInput, Unsupported } from "../../services/domain/errors.ts"
import { refuseSecrets } from "../core/project/files.ts"

/** How input fields appear on the command line. By default `next_action` is `--next-action`, and a list repeats. */
export interface CommandLine<Field extends string = string> {
  readonly positionals?: ReadonlyArray<Field>
  /** Flag names that differ from the field's; further names are aliases. */
  readonly flags?: { readonly [Name in Field]?: string | ReadonlyArray<string> }
  /** Fields whose flag names a JSON file, and the folder that its path starts from. */
  readonly files?: { readonly [Name in Field]?: "cwd" | "root" }
  /** Fields whose flag names a text file, or - for standard input. */
  readonly textFiles?: ReadonlyArray<Field>
  /** Adds `--input FILE`, a JSON object of fields. A JSON list goes to the field named in `list`. */
  readonly inputFile?: { readonly list?: Field }
  /** The field that is read, as JSON, from standard input. */
  readonly stdin?: Field
  /** It has nothing to close, and a long parse cannot be interrupted. So a signal simply ends the process. */
  readonly endsOnSignal?: true
  readonly example: string
}

interface Definition<Input, Output, Refusal, Summary> {
  /** The words of the command, such as `work show`. */
  readonly name: string
  readonly description: string
  readonly input: Schema.Schema<Input>
  readonly output: Schema.Schema<Output>
  /** What may come in place of the output, always with a `failure`. Apart, so that a success keeps all its fields. */
  readonly refusal?: Schema.Schema<Refusal>
  /** The JSON for `response_view: "summary"`. Apart as well, since it leaves out fields that the output promises. */
  readonly summary?: {
    readonly output: Schema.Schema<Summary>
    readonly of: (output: Output | NoInfer<Refusal>, input: Input) => NoInfer<Summary>
  }
  readonly cli: CommandLine<keyof Input & string>
  readonly handler: (input: Input) => Effect.Effect<NoInfer<Output | Refusal>, AwrError, Services>
  /** Text for people and models. It ends with the next command. */
  readonly render: (output: Output | NoInfer<Refusal>, input: Input) => string
  /** A failure to report beside the output, as when a context comes back with gaps. */
  readonly failure?: (output: Output | NoInfer<Refusal>, input: Input) => AwrError | undefined
}

/** What an operation answers, in each form that a program may want. */
export interface Reply<Output = object> {
  readonly output: Output
  /** Present if the operation has a summary, and the input asks for it. */
  readonly summary?: object | undefined
  readonly text: () => string
  readonly failure?: AwrError | undefined
}

export interface HandlingOptions {
  /** Words a mistake in the input as the caller gave it: by a flag's name, or by an argument's. */
  readonly refuse: (mismatch: Mismatch) => InvalidInput
  /** Wraps the handler, as to keep its result under a request's key. */
  readonly around?: <Output extends object>(
    handling: Effect.Effect<Output, AwrError, Services>
  ) => Effect.Effect<Output, AwrError, Services>
}

/** The input's type is closed over by `run`, so that all operations fit in one catalog. */
export interface Operation<Output = object> {
  readonly name: string
  readonly description: string
  readonly cli: CommandLine
  readonly input: Shape
  readonly output: Shape
  readonly refusal?: Shape
  readonly summary?: { readonly output: Shape }
  /** Decodes the input, screens it for secrets and handles it. Programs run this through `invoke`. */
  readonly run: (given: unknown, options: HandlingOptions) => Effect.Effect<Reply<Output>, AwrError, Services>
}

type Shape = { readonly ast: AST }

const asksForSummary = (input: object) => "response_view" in input && input.response_view === "summary"

export const defineOperation = <
  Input extends object,
  Output extends object,
  Refusal extends object = never,
  Summary extends object = never
>({
  handler,
  render,
  failure,
  ...definition
}: Definition<Input, Output, Refusal, Summary>): Operation<NoInfer<Output | Refusal>> => ({
  ...definition,
  run: Effect.fnUntraced(function* (given, { refuse, around = identity }) {
    const { cli, summary } = definition
    const input = yield* Either.mapLeft(decodeInput(definition.input, given), refuse)
    // A host's payload is not screened here: its handler screens the little that it keeps.
    yield* refuseSecrets(cli.stdin ? { ...input, [cli.stdin]: null } : input)
    const output = yield* around(Effect.suspend(() => handler(input)))
    return {
      output,
      summary: asksForSummary(input) ? summary?.of(output, input) : undefined,
      text: () => render(output, input),
      failure: failure?.(output, input)
    }
  })
})

export interface Catalog {
  /** The first word of every command. */
  readonly commandWords: ReadonlyArray<string>
  readonly all: Effect.Effect<ReadonlyArray<Operation>>
  /** The operation with the longest name that these words begin with. */
  readonly find: (words: ReadonlyArray<string>) => Effect.Effect<Operation | undefined>
  /** The operations whose names go on from these words. */
  readonly under: (words: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<Operation>>
}

export interface Display {
  readonly line: (text: string) => void
  /** Replaces the rows that are kept below all other output. Only a terminal shows them. */
  readonly live: (rows: ReadonlyArray<string>) => void
}

/** What the command line lends to an operation that runs others, opens another project or never returns. */
export interface CommandContext {
  readonly catalog: Catalog
  readonly servicesFor: ServicesFor
  readonly launch: Launch
  /** Prints a reply now. */
  readonly announce: (reply: Reply) => void
  /** Prints a plan and asks for a yes. Absent unless a person is at a terminal and no JSON was asked for. */
  readonly confirm?: ((plan: string, question: string) => Effect.Effect<boolean>) | undefined
  /** Silent where the output is JSON. */
  readonly display: Display
}

export class RunningCommand extends Context.Reference<RunningCommand>()("awr/call/RunningCommand", {
  defaultValue: (): CommandContext | undefined => undefined
}) {}

export const runningCommand = Effect.filterOrFail(
  RunningCommand,
  (command) => command !== undefined,
  () => new Unsupported({ message: "Only the command line can run this.", hint: "See: awr --help" })
)
