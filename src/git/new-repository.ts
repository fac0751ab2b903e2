import { checkoutGit } from './checkout.ts';

/** Makes a repository of a folder that we have just filled. It needs no identity, key or hook of the user's. */
export async function commitNewRepository(root: string, message: string): Promise<void> {
  const settings = ['-c', 'user.name=Countersign', '-c', 'user.email=', '-c', 'commit.gpgSign=false'];
  await checkoutGit(root, ['init', '-q', '-b', 'main']);
  await checkoutGit(root, [...settings, 'add', '-Af']);
  await checkoutGit(root, [...settings, 'commit', '-q', '-m', message]);
}
