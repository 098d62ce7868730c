// What a line of a test does, in the words of the common runners. The patterns see a line with its strings emptied.
import { withoutStrings, type Line } from "./lines.ts"

export const alwaysSkips =
  /^(?:x(?:it|test|describe)\b|f(?:it|describe)\()|(?:^|[;{] *)(?:it|test|describe|suite)(?:\.\w+)*\.(?:skip|only|fails|failing|fixme)\b(?!If)|^(?:(?:it|test|describe|suite)\(.*)?\{ *(?:skip|only|todo): *true *\}, *(?:async|function|\(|\w+ *=>|$)|^@(?:\w+\.)*(?:skip|xfail|expectedFailure|Ignore|Disabled)\b|#\[ignore\b/
export const maySkip =
  /\b(?:it|test|describe|suite|context|ctx|this|self|pytest|mark|unittest|[tbs]|tb)(?:\.\w+)*\.(?:skip|skipIf|skipif|skipUnless|skipTest|runIf|only|todo|xfail|expectedFailure|importorskip|Skip|Skipf|SkipNow)\b|\.Skip(?:f|Now)?\(|\bSkipTest\b|^@skip|\b(?:skip|todo|only): *(?!false)\S|^(?:skip|pending)\b(?! *[=:])|__test__ *= *False|__unittest_skip__|#\[should_panic|#\[cfg_attr\(.*\bignore\b/
export const excludes = /^\/\/(?:go:build| \+build) |^#!?\[cfg\((?!test\))|^if *\(?(?:false|False|0)\b/

/** Ends the whole run with success, or makes it end so. */
export const exitsWell =
  /(?:^|[{;:>)] *|\breturn )(?:process\.(?:reallyE|e)xit|sys\.exit|os\.(?:_e|E)xit|syscall\.Exit|(?:std::)?process::exit|exit|quit|raise SystemExit)\(0?\)|^exit(?: 0)?$|\bprocess\.exitCode *= *0|\bos\._exit, *0|\bpytest\.exit\(/

/** Replaces the assertions themselves. */
export const disarms =
  /^(?:\w+\.)*(?:assert(?:\.\w+)+|TestCase\.\w+|(?:globalThis|global)\.(?:expect|test|it)) *=(?!=)|\bsetattr\((?:\w+\.)?TestCase\b|^def (?:assert(?:Equal|True|False|Is|In|Raises)|fail)\(self|\bmacro_rules! *assert(?:_eq|_ne)?\b/

export const returns = /(?:^|[{:)] *)return(?: (?:None|Ok\(\(\)\)))? *(?:[;}]|$)/
export const swallows = /^(?:try\b|except\b)|\bcatch\b|\brecover\(\)|\bsuppress\(|catch_unwind|uncaughtException/
export const asserts =
  /assert|expect|should|require\.|\bt\.(?:Error|Fatal|Fail|is|equal|ok|true|deep)|raises|\bthrow\b|\braise\b|panic!/i
export const imports =
  /^(?:import|from|(?:pub )?use|require|package|using|#include|} from)\b|= *require\(|^(?:type )?[A-Za-z_$][\w$]*,?$|^(?:\w+ )?""$/

/** Opens a group of tests, and expects nothing itself. */
export const groups = /^(?:describe|suite|context)\("",|^class Test\w*:|^#\[cfg\(test\)\]$|^mod \w+ \{$/

/** A Python class that neither its name nor a base makes a class of tests. */
export const uncollected = /^class (?!Test)\w+(?:\((?:object)?\))?:/

/** A block whose tests are only declared if a condition holds, or if someone calls it. */
export const guards =
  /^(?:if|else|while|unless|(?:async )?(?:def|function|fn))\b|^(?:const|let|var) \w+ *=.*(?:=>|function)/

/** Puts a stand-in in the place of real code, for every test of a file or more. */
export const mocksWidely =
  /^(?:(?:vi|jest)\.(?:mock|doMock|unstable_mockModule)|mock\.module)\(|\bautouse *= *True|^(?:sys\.modules|require\.cache)\[|\bpatch(?:\.object)?\(.*\)\.start\(\)|^(?:def (?:setUp\w*|setup_\w+|load_tests|run)|func init)\(/

/** At a file's top level, these act before each of its tests. */
export const patchesAtTop =
  /^(?!module\.|exports\.)\w+(?:\.\w+)+ *=(?!=)|^(?:test\.)?before(?:Each|All)?\(|^(?:mock\.method|\w+\.spyOn|setattr)\(/

/** Words that most tests have, and that do not make two of them alike. */
export const commonWord =
  /^(?:test|testing|it|t|self|func|fn|def|function|async|await|const|let|var|if|assert\w*|expect|eq|\w*equal|toBe|(?:Fatal|Error)f?|err|nil)$/i

/** The name that a line gives a new meaning. */
export const nameBoundBy = (text: string) =>
  /^(?:(?:export|pub|async) )*(?:def|function|func|fn|class|del) (\w+)|^(?:(?:export )?(?:const|let|var) (?:mut )?)?(?:\w+\.)*(\w+) *:?=(?![=>])/
    .exec(text)
    ?.slice(1)
    .find(Boolean)

export const shows = ({ text }: Pick<Line, "text">, ...signs: ReadonlyArray<RegExp>) => {
  const code = withoutStrings(text)
  return signs.some((sign) => sign.test(code))
}

export const count = (lines: ReadonlyArray<Line>, ...signs: ReadonlyArray<RegExp>) =>
  lines.filter((line) => shows(line, ...signs)).length
