import type { Ecosystem } from '../ecosystem.ts';
import { detection } from './detect.ts';
import { environment } from './environment.ts';
import { locator, SOURCES } from './locate.ts';
import { narrow } from './narrow.ts';
import { buildTools } from './report.ts';

export const jvm: Ecosystem = {
  id: 'jvm',
  sources: SOURCES,
  environment,
  detection,
  runners: /\b(mvnw?|gradlew?)\b/,
  hook: ({ current }) => ({
    env: { GRADLE_OPTS: `${current.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false -Dorg.gradle.caching=false`.trim() },
  }),
  formats: [buildTools],
  locator,
  narrow,
};
