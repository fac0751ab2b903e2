import { Failure } from './failure.ts';

export class ConsentNeeded extends Failure {
  readonly hash: string;
  readonly widens: string[];

  constructor(file: string, { hash, widens }: { hash: string; widens: string[] }) {
    super(
      'refused',
      'policy-consent',
      `${file} needs your consent, because it widens the defaults.\n${widens.map((way) => `- ${way}`).join('\n')}`,
    );
    this.hash = hash;
    this.widens = widens;
  }
}
