import type { Environment } from '../environment.ts';
import { captures, isBeside } from '../projects.ts';

const MAVEN = /(^|\/)pom\.xml$/;
const GRADLE = /\.gradle(\.kts)?$/;

export const environment: Environment = {
  manifest: /(^|\/)(pom\.xml|[^/]+\.gradle(\.kts)?)$/,
  buildFolder(path, _, manifests) {
    if (isBeside(path, ['target'], MAVEN, manifests)) return { exact: true };
    return isBeside(path, ['build', '.gradle', '.kotlin'], GRADLE, manifests) ? {} : undefined;
  },
  recognise: (path) =>
    /(^|\/)(gradlew|mvnw|gradle(\/wrapper)?|\.mvn(\/wrapper)?|(gradle|maven)-wrapper\.jar)$/.test(path)
      ? { kind: 'metadata' }
      : undefined,
  localDependencies: (text) =>
    captures(text, /(?:<relativePath>|<module>|(?:includeBuild|file)[\s(]+["'])(\.\.\/[^<"']+?)(?:\/pom\.xml)?[<"']/g),
};
