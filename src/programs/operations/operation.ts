import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import type { ClientHooks } from "../../services/ClientHooks.ts"
import type { ContextCompiler } from "../../services/ContextCompiler.ts"
import { type AwrError, RuleViolation } from "../../services/domain/errors.ts"
import { describeFinding, findSecrets, gravest, policyVersion, textsIn } from "../../services/domain/secrets/screen.ts"
import type { Files } from "../../services/Files.ts"
import type { Journal } from "../../services/Journal.ts"
import type { Scanner } from "../../services/Scanner.ts"
import type { SourceIndex } from "../../services/SourceIndex.ts"
import type { Supervisor } from "../../services/Supervisor.ts"
import type { Launch, Workspace } from "../../services/Workspace.ts"
import { warningOfWrites } from "./write-outcome.ts"

export type Services = Workspace | Files | Scanner | SourceIndex | Journal | ContextCompiler | Supervisor | ClientHooks

/** How input fields appear on the command line. By default `next_action` is `--next-action`, and a list repeats. */
export interface CommandLine<Field extends string = string> {
  readonly positionals?: ReadonlyArray<Field>
  /** Flag names that differ from the field's; further names are aliases. */
  readonly flags?: { readonly [Name in Field]?: string | ReadonlyArray<string> }
  /** Fields whose flag names a JSON file, and the folder that its path starts from. */
  readonly files?: { readonly [Name in Field]?: "cwd" | "root" }
  /** Adds `--input FILE`, a JSON object of fields. A JSON list goes to the field named in `list`. */
  readonly inputFile?: { readonly list?: Field }
  /** The field that is read, as JSON, from standard input. */
  readonly stdin?: Field
  /** A host runs it, and takes an exit code of 2 as an order to block. So it waits for no lock long, and fails softly. */
  readonly advisory?: true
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

export interface Operation extends Omit<Definition<unknown, unknown, unknown, object>, "cli"> {
  readonly cli: CommandLine
}

/** The summary of an output, if the operation has one and the input asks for it. */
export const summaryAskedFor = ({ summary }: Operation, output: unknown, input: unknown) =>
  Predicate.hasProperty(input, "response_view") && input.response_view === "summary"
    ? summary?.of(output, input)
    : undefined

export const refuseSecrets = (input: unknown) => {
  for (const [path, text] of textsIn(input)) {
    const finding = gravest(findSecrets(text))
    if (!finding) continue
    return new RuleViolation({
      message: `${path.join(".") || "The input"} holds ${describeFinding(finding)}. Nothing was done.`,
      hint: "Name the secret instead of giving it, as in ${NAME} or [redacted]. A command can read it from its environment.",
      details: { category: finding.category, policy_version: policyVersion, field: path.join(".") }
    })
  }
  return Effect.void
}

/**
 * Checks a definition against its Schemas, then forgets their types so that all operations fit in one catalog.
 * Every input is screened for secrets first. A host's payload is not: its handler screens the little that it keeps.
 */
export const defineOperation = <Input, Output, Refusal = never, Summary = never>(
  definition: Definition<Input, Output, Refusal, Summary>
) => {
  const { handler, cli } = definition
  const screened = (input: Input) =>
    Effect.flatMap(refuseSecrets(cli.stdin ? { ...input, [cli.stdin]: null } : input), () =>
      warningOfWrites(handler(input))
    )
  return { ...definition, handler: screened } as unknown as Operation
}

/** How a program gets its services: an entry point passes the live Layer, a test the test Layer. */
export type ServicesFor = (launch: Launch) => Layer.Layer<Services, AwrError>

/** The same, for an operation that opens a project other than its own. */
export class OtherProjects extends Context.Reference<OtherProjects>()("awr/OtherProjects", {
  defaultValue: (): ServicesFor | undefined => undefined
}) {}

export interface Command {
  /** Each use opens them afresh. */
  readonly services: ReturnType<ServicesFor>
  /** Prints the output now, for a handler that will not return. */
  readonly announce: (output: unknown) => void
}

/** The command around an operation that runs until it is stopped. */
export class Foreground extends Context.Reference<Foreground>()("awr/Foreground", {
  defaultValue: (): Command | undefined => undefined
}) {}
