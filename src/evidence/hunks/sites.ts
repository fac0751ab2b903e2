import type { Probe } from '../../ecosystems/syntax/code.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { FileDiff } from '../../record/change.ts';
import type { ParsedFile } from '../parsed-files.ts';
import { type Token, tokensOn } from './tokens.ts';

/** A statement, or the entry of a function: a place that can be seen to run. */
export interface Site {
  node: SyntaxNode;
  probe: Probe;
  /** It is in no function, so it runs once, for whichever test loads the file first. */
  runsOnLoad: boolean;
}

/** Finds the sites of one file. A node has one site, however often it is asked for. */
export class Sites {
  private readonly file: ParsedFile;
  private readonly tokens: Token[];
  private readonly found = new Map<SyntaxNode, Site>();

  constructor(file: ParsedFile, tokens: Token[]) {
    this.file = file;
    this.tokens = tokens;
  }

  /** By line of the result: the added lines that hold code, and the line where code was only removed. */
  ofHunk({ lines, newStart, newLines }: FileDiff['hunks'][number], removesCode: (line: number) => boolean) {
    const leaves = tokensOn(this.tokens, newStart, newLines).filter(
      ({ isLeaf, node }) => isLeaf && (node.named || /^(?!else$)[a-z]/.test(node.type)),
    );
    const firsts = new Map<number, Token>();
    for (const leaf of leaves.toReversed())
      for (let line = leaf.node.line; line <= leaf.node.endLine; line++) firsts.set(line, leaf);
    const sites = new Map<number, Site>();
    let [removes, adds] = [false, false];
    for (const { kind, newLine, oldLine } of lines) {
      if (kind === 'removed') {
        removes ||= removesCode(oldLine!);
      } else if (kind === 'added') {
        const first = firsts.get(newLine!);
        const site = first && this.holding(first.node);
        if (site) sites.set(newLine!, site);
        adds ||= first !== undefined;
      } else {
        const site = removes && !adds && this.atRemoval(newLine!);
        if (site) sites.set(Math.max(site.node.line, newStart), site);
        [removes, adds] = [false, false];
      }
    }
    return sites;
  }

  /** The function that holds a node, or that it is. */
  functionAround(node: SyntaxNode | undefined): SyntaxNode | undefined {
    for (let at = node; at; at = at.parent) if (this.file.grammar.code.functionOf(at) === at) return at;
    return undefined;
  }

  /** The header of a function counts as run when the function is called, and not when it is defined. */
  private holding(start: SyntaxNode): Site | undefined {
    const { code } = this.file.grammar;
    for (let node: SyntaxNode | undefined = start; node; node = node.parent) {
      const definition = code.functionOf(node);
      const probe = definition ? code.probeAtEntry(definition) : code.probeAt(node);
      if (probe) return this.siteAt(definition ?? node, probe);
      if (definition || probe === null) return undefined;
    }
    return undefined;
  }

  /**
   * A removed `return` lets the next statement run, and a removed last statement has none after it. So a removal counts
   * as run when its function is called.
   */
  private atRemoval(nextLine: number): Site | undefined {
    const last = this.tokens.findLast(({ isLeaf, node }) => isLeaf && node.line < nextLine)?.node;
    let definition = this.functionAround(last);
    while (definition && definition.endLine < nextLine && last!.type === '}')
      definition = this.functionAround(definition.parent);
    return definition && definition.endLine >= nextLine ? this.holding(definition) : undefined;
  }

  private siteAt(node: SyntaxNode, probe: Probe): Site {
    const site = this.found.get(node) ?? { node, probe, runsOnLoad: !this.functionAround(node) };
    this.found.set(node, site);
    return site;
  }
}
