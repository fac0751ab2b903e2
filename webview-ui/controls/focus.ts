import type { KeyboardEvent } from 'react';

const KEYS = { column: ['ArrowUp', 'ArrowDown'], row: ['ArrowLeft', 'ArrowRight'] } as const;

/** A key handler by which arrows, Home and End move the focus among the elements that match `selector`. */
export function arrowKeys(selector: string, direction: keyof typeof KEYS) {
  return (event: KeyboardEvent<HTMLElement>) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
    const at = items.findIndex((item) => item === event.target);
    const [back, forth] = KEYS[direction];
    const to = { [back]: at - 1, [forth]: at + 1, Home: 0, End: items.length - 1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    items[direction === 'row' ? (to + items.length) % items.length : to]?.focus();
  };
}

/**
 * The keyboard goes on from where it was, and not from the top of the page: when VS Code gives the page the focus back,
 * and when the focused control disappears.
 */
export function holdFocus(root: HTMLElement): void {
  let trail: HTMLElement[] = [];
  root.addEventListener('focusin', (event) => {
    trail = event.composedPath().filter((one) => one instanceof HTMLElement);
  });
  window.addEventListener('focus', () => {
    const [last] = trail;
    if (!last?.isConnected || document.activeElement !== document.body) return;
    // Focusing a row or a tab selects it, and the editor may have turned the page to another meanwhile.
    const stop = last.closest('nav, [role=tablist]')?.querySelector<HTMLElement>('[tabindex="0"]');
    (stop ?? last).focus({ preventScroll: true });
  });
  new MutationObserver(() => {
    if (trail[0]?.isConnected !== false || document.activeElement !== document.body || !document.hasFocus()) return;
    trail.find((one) => one.isConnected && one.matches('[tabindex="-1"]'))?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}

/** After the tab's content is swapped, shows its start: if that has scrolled away, or with `always` wherever it is. */
export function showTabStart(always = false): void {
  const panel = document.getElementById('tabpanel')!;
  const tabs = panel.previousElementSibling!.getBoundingClientRect();
  if (always || panel.getBoundingClientRect().top < tabs.bottom) panel.scrollIntoView({ block: 'start' });
}
