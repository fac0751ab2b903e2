import { Component, type ReactNode } from 'react';
import { messageOf } from '../src/record/failure.ts';
import { Button } from './controls/Button.tsx';
import { Empty } from './controls/Empty.tsx';
import { useShown } from './host.ts';
import { Lead } from './lead/Lead.tsx';
import { Review } from './task/Review.tsx';

export function Panel() {
  const shown = useShown();
  if (!shown) return <Loading />;
  if (shown.type === 'unavailable') return <Unavailable message={shown.message} />;
  return <Guard>{shown.type === 'task' ? <Review {...shown} /> : <Lead {...shown} />}</Guard>;
}

/** The outline of what is coming, so that nothing jumps when it arrives. */
function Loading() {
  return (
    <main className="loading" aria-busy>
      <h1 className="unseen">Loading…</h1>
      <div />
      <div />
      <div />
    </main>
  );
}

function Unavailable({ message, children }: { message: string; children?: ReactNode }) {
  return (
    <main className="alone">
      <Empty icon="warning" title="This cannot be shown" level={1} action={children}>
        {message}
      </Empty>
    </main>
  );
}

/** Without it, a fault in drawing leaves a blank page. */
class Guard extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state = { fault: null };

  static getDerivedStateFromError(error: unknown) {
    return { fault: messageOf(error) };
  }

  override render() {
    const { fault } = this.state;
    if (fault === null) return this.props.children;
    return (
      <Unavailable message={`The panel could not draw this, and the task is not affected. ${String(fault)}`}>
        <Button onClick={() => this.setState({ fault: null })}>Try Again</Button>
      </Unavailable>
    );
  }
}
