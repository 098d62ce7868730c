/** Ends a run with one plain line that any CI can read. */
export default class Tally {
  onTestRunEnd(modules, unhandledErrors) {
    const states = modules.flatMap((module) => [...module.children.allTests()].map((test) => test.result().state))
    const count = (state) => states.filter((other) => other === state).length
    const broken = modules.filter((module) => module.errors().length > 0).length + unhandledErrors.length
    process.once("exit", () => console.log(`${count("passed")} passed, ${count("failed") + broken} failed`))
  }
}
