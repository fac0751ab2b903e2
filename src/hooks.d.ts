/** The code that is injected into test runners is bundled as text. */
declare module '*.hook.cjs' {
  const text: string;
  export default text;
}
declare module '*.py' {
  const text: string;
  export default text;
}
declare module '*.rb' {
  const text: string;
  export default text;
}
