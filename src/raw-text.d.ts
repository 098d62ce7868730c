/** A file's text, which the bundler and the test runner both put in at build time. */
declare module "*?raw" {
  const text: string
  export default text
}
