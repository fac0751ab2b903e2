import { EXIT } from './exit-status.ts';
import { tell } from './terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** For the time of `work`, the first Ctrl-C only shows `notice` and calls `onFirst`. The second ends the process. */
export async function holdingSignals<T>(
  notice: string,
  work: (interrupt: () => void) => Promise<T>,
  onFirst?: () => void,
): Promise<T> {
  let interrupted = false;
  const interrupt = () => {
    if (interrupted) process.exit(EXIT.incomplete);
    interrupted = true;
    tell(`${notice} Press Ctrl-C again to quit at once.`);
    onFirst?.();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(interrupt);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
