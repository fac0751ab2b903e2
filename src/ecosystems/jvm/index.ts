import type { Ecosystem } from '../ecosystem.ts';
import { code } from './code.ts';
import { detection } from './detect.ts';
import { java as dialect } from './dialect.ts';
import { environment } from './environment.ts';
import { imports } from './imports.ts';
import { locator, SOURCES } from './locate.ts';
import { narrow } from './narrow.ts';
import { buildTools } from './report.ts';
import { tests } from './tests.ts';

export const jvm: Ecosystem = {
  id: 'jvm',
  sources: SOURCES,
  tests,
  grammars: [{ language: 'java', endings: /\.java$/i, dialect, imports, code }],
  unreadManifests: /pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml/,
  analyzers: /^(mvn|gradle)w? (\S*lint\S*|build|format|compile|checkstyle:check)( |$)/,
  failures: {
    loadError: /NoClassDefFoundError|COMPILATION ERROR|Execution failed for task '\S*:compile/,
    needsDownload: /in offline mode|available for offline mode/,
  },
  environment,
  detection,
  runners: /\b(mvnw?|gradlew?)\b/,
  hook: ({ current, isNarrow }) => ({
    env: {
      GRADLE_OPTS: `${current.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false -Dorg.gradle.caching=false`.trim(),
      // Maven's own process ends before the optimising compiler pays off. Tests run in a process of their own.
      MAVEN_OPTS: `-XX:TieredStopAtLevel=1 ${current.MAVEN_OPTS ?? ''}`.trim(),
      // So does every process of a run of a few tests.
      ...(isNarrow && { JDK_JAVA_OPTIONS: `-XX:TieredStopAtLevel=1 ${current.JDK_JAVA_OPTIONS ?? ''}`.trim() }),
    },
  }),
  formats: [buildTools],
  locator,
  narrow,
};
