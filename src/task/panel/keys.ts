/** The keys of a review, which the manifest binds and the panel lists. */
const KEYS = [
  { command: 'nextFinding', key: 'alt+j', does: 'Next finding' },
  { command: 'previousFinding', key: 'shift+alt+j', does: 'Previous finding' },
  { command: 'nextFile', key: 'alt+k', does: 'Next file' },
  { command: 'previousFile', key: 'shift+alt+k', does: 'Previous file' },
  { command: 'toggleViewed', key: 'alt+m', does: 'Mark the file as viewed, and go to the next that is not' },
  { command: 'confirmFinding', key: 'alt+y', does: 'Confirm the finding' },
  { command: 'dismissFinding', key: 'alt+x', does: 'Dismiss the finding' },
  { command: 'sendBack', key: 'alt+b', does: 'Send back' },
  { command: 'accept', key: 'alt+a', does: 'Accept or approve' },
  { command: 'updateReview', key: 'alt+u', does: 'Bring your review up to date, from any editor' },
];

/** On a Mac, Option with these letters types å, µ and ü, so Control is held too. */
export function keysOn(isMac: boolean) {
  return KEYS.map(({ command, key, does }) => {
    const own = isMac && !key.endsWith('j') ? `ctrl+${key}` : key;
    return { command, key: own, text: own.replace(/\b\w/g, (letter) => letter.toUpperCase()), does };
  });
}
