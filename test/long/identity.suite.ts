// The random edits of `npm test` again, at their full length.
import "../identity-edits.test.ts"
