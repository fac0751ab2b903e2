import { displayPath } from '../../record/path.ts';

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The parts that are present, in one line. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function placeText(path: string, line?: number | null): string {
  return displayPath(path) + (line ? `:${line}` : '');
}

/** A person as git names them, without the address. */
export function nameOf(person: string): string {
  return person.replace(/ <.*>$/, '');
}
