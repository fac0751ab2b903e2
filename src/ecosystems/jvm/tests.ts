import { matching, type TestConventions } from '../test-conventions.ts';

const SUREFIRE_PLUGIN = matching(
  'config',
  /<plugin>\s*(?:<groupId>[^<]*<\/groupId>\s*)?<artifactId>maven-surefire-plugin<[^]*?<\/plugin>/g,
  (rest, part) => rest.replace('<plugins>', () => `<plugins>${part}`),
);

export const tests: TestConventions = {
  names: /[a-z0-9](Tests?|TestCase|IT)\.(java|kt|scala|groovy)$/,
  runnable: /^Test|(Tests?|TestCase|IT|Spec|Suite|Should)\.\w+$/,
  parts: [[/^pom\.xml$/, SUREFIRE_PLUGIN]],
  settings: /pom\.xml|build\.gradle(\.kts)?/,
  call: /(?:mvnw?|gradlew?)(?= (?:\S+ ){0,8}?(?:test|verify|check|build|install|package)(?:\s|$))/,
  filters: [[/mvn|gradle/, /^(-x|-D(test|groups|excludedGroups|skip\w*Tests?|maven\.test\.(skip|failure\.ignore)))$/]],
};
