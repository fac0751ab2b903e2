// What the hooks of all runners share: the command line, the report, and the selection of a narrow run.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const settings = JSON.parse(fs.readFileSync(path.join(__dirname, 'settings.json'), 'utf8'));
const selected = settings.only?.tests.node?.map(({ file, titles }) => ({
  file: path.resolve(fs.realpathSync(settings.root), file),
  titles,
}));

/** Keeps the runner's own children from being hooked too. */
function claim() {
  const preload = `--require ${JSON.stringify(path.join(__dirname, 'index.hook.cjs'))}`;
  process.env.COUNTERSIGN_RUNNER = '1';
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? '').replace(preload, '').trim();
}

/** For a runner that reads its arguments as it starts, and may then run tests in its own process, which read them too. */
function restoreArgumentsOnceRead() {
  const given = [...process.argv];
  const look = () => (process.mainModule?.loaded ? process.argv.splice(0, Infinity, ...given) : later());
  const later = () => setTimeout(look, 1).unref();
  later();
}

const hasFlag = (pattern) => process.argv.slice(2).some((arg) => pattern.test(arg));

function addFlags(...flags) {
  process.argv.splice(process.argv.includes('--') ? process.argv.indexOf('--') : Infinity, 0, ...flags);
}

/** Takes out the flags that match, each with the number or boolean that follows it. */
function dropFlags(pattern) {
  const args = process.argv.splice(2);
  const isValue = (arg, at) => /^(\d+|true|false)$/.test(arg) && pattern.test(args[at - 1] ?? '');
  process.argv.push(...args.filter((arg, at) => !pattern.test(arg) && !isValue(arg, at)));
}

/** Takes out the arguments that are neither a flag nor the value of one that matches `valued`, and returns them. */
function takeOperands(valued, from = 2) {
  const args = process.argv.splice(from);
  const isOperand = (arg, at) => !arg.startsWith('-') && !valued.test(args[at - 1] ?? '');
  process.argv.push(...args.filter((arg, at) => !isOperand(arg, at)));
  return args.filter(isOperand);
}

function majorVersion(entry) {
  const [folder] = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(entry);
  return Number.parseInt(JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8')).version, 10);
}

/** The report exists from the start, so that a runner that dies is known to have left it unfinished. */
function openReport(id) {
  const file = [settings.reports, id, Date.now(), process.pid].join('-');
  const { appendFileSync } = fs;
  const write = (line) => appendFileSync(file, `${JSON.stringify(line)}\n`);
  appendFileSync(file, '');
  return { file, write, end: () => write('end') };
}

/** A test that fails often skips its clean-up, and what it leaves open would keep the runner until the timeout. */
function exitOnceFailed(hasFailed) {
  let wasSeen = false;
  const look = () => (wasSeen ? process.exit(process.exitCode || 1) : (wasSeen = hasFailed()));
  setInterval(look, 1000).unref();
}

const stemOf = (file) => path.basename(file).replace(/\.[^.]+$/, '');

/** A runner may be given the compiled form of a selected file. */
function isSelected(file) {
  const real = fs.existsSync(file) ? fs.realpathSync(file) : path.resolve(file);
  const isCompiled = (source) => /\.([cm]?ts|[jt]sx)$/.test(source) && /\.[cm]?js$/.test(real);
  return selected.some(({ file: own }) => own === real || (isCompiled(own) && stemOf(own) === stemOf(real)));
}

function filesUnder(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (!entry.isDirectory()) return [file];
    return /^(node_modules|\.git)$/.test(entry.name) ? [] : filesUnder(file);
  });
}

/** The selected files among those that a runner's operands name. A glob is taken for the folder that it starts in. */
function selectedAmong(operands) {
  const files = operands.flatMap((operand) => {
    const isGlob = !fs.existsSync(operand) && /[*?{[(]/.test(operand);
    const start = isGlob ? operand.replace(/[^/]*[*?{[(].*/, '') || '.' : operand;
    if (!fs.existsSync(start)) return [];
    const ending = (isGlob && /\.\w+$/.exec(operand)?.[0]) || '';
    return fs.statSync(start).isDirectory() ? filesUnder(start).filter((file) => file.endsWith(ending)) : [start];
  });
  const stems = new Set(selected.map(({ file }) => stemOf(file)));
  return [...new Set(files)].filter((file) => stems.has(stemOf(file)) && isSelected(file));
}

/** A reported title has its spaces collapsed, and the repository's folder taken out of its paths. */
function titlePattern(title) {
  const escape = (word) => word.replace(/[.*+?^${}()|[\]\\/]/g, '\\$&');
  const words = title.split(' ').map((word) => (word === '.' || word.includes('/') ? '\\S+' : escape(word)));
  return words.join('\\s+');
}

/** Matches the full names of the selected tests. Undefined if a whole file is selected, or a hook that failed. */
function namePattern() {
  if (selected.some(({ titles }) => titles.length === 0 || /^"\w+ \w+" hook/.test(titles.at(-1)))) return undefined;
  return selected.map(({ titles }) => `${titles.map(titlePattern).join('[\\s>]+')}(\\s|$)`).join('|');
}

module.exports = {
  addFlags,
  claim,
  dropFlags,
  exitOnceFailed,
  hasFlag,
  isSelected,
  majorVersion,
  namePattern,
  openReport,
  restoreArgumentsOnceRead,
  selected,
  selectedAmong,
  settings,
  takeOperands,
  titlePattern,
};
