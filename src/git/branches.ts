import { checkoutGit, defaultBranch } from './checkout.ts';

export interface Branch {
  /** As a person writes it, and unambiguous: `topic` or `origin/topic`. */
  name: string;
  remote: boolean;
  /** Of its last commit. */
  subject: string;
  author: string;
  age: string;
  /** What other branches are likeliest to be merged into. At most one branch is. */
  trunk: boolean;
}

const FIELDS = ['refname', 'refname:short', 'symref', 'subject', 'authorname', 'committerdate:relative'];

/** Local and remote-tracking branches, newest first. It fetches nothing. */
export async function listBranches(root: string): Promise<Branch[]> {
  const format = `--format=${FIELDS.map((field) => `%(${field})`).join('%00')}`;
  const listing = await checkoutGit(root, [
    'for-each-ref',
    '--sort=-committerdate',
    format,
    'refs/heads',
    'refs/remotes',
  ]);
  const rows = listing
    .toString()
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\0'));
  const trunk = await defaultBranch(root);
  return rows.flatMap(([ref = '', name = '', target, subject = '', author = '', age = '']) =>
    target ? [] : { name, remote: ref.startsWith('refs/remotes/'), subject, author, age, trunk: ref === trunk },
  );
}
