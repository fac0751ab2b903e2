import * as vscode from 'vscode';
import { PRESETS, requireProgram } from '../../api/agents.ts';
import { endpointMistake, OPENAI_URL } from '../../models/connection.ts';
import type { Offer } from '../../models/model.ts';
import { awsProfileRegion } from '../../models/providers.ts';
import { AgentPreset } from '../../record/agent.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import type { ModelChoice } from '../../record/model-choice.ts';
import { count } from '../../record/text.ts';
import { askText, busy, notify } from '../notify.ts';
import { type Endpoints, PROVIDER_TITLES, serverOf } from './endpoints.ts';
import { pickAmong } from './picker.ts';
import {
  agentCommand,
  BASE_URL_SETTING,
  baseUrlOf,
  cloudOf,
  type KeyedProvider,
  saveChoice,
  saveSettings,
} from './settings.ts';

const TITLE = 'Set Up a Model';

const SERVERS = [
  { label: 'OpenAI', description: OPENAI_URL },
  { label: 'Google Gemini', description: 'https://generativelanguage.googleapis.com/v1beta/openai' },
  { label: 'OpenRouter', description: 'https://openrouter.ai/api/v1' },
  { label: 'Ollama', description: 'http://localhost:11434/v1' },
  { label: 'llama.cpp', description: 'http://localhost:8080/v1' },
  { label: 'vLLM', description: 'http://localhost:8000/v1' },
  { label: 'Another Server…', description: '' },
];

function pick<Item extends vscode.QuickPickItem>(placeHolder: string, items: Item[]): Thenable<Item | undefined> {
  return vscode.window.showQuickPick(items, { title: TITLE, placeHolder, ignoreFocusOut: true });
}

/** False if the person cancels, and then nothing is saved. */
export async function setUp(endpoints: Endpoints): Promise<boolean> {
  const own = await endpoints.offers('vscode');
  const editor = {
    label: `$(vscode) ${PROVIDER_TITLES.vscode}`,
    detail: `${count(own.length, 'model')} from Copilot or another extension. Needs no key.`,
    run: async () => adopt(await pickAmong(TITLE, 'vscode', own)),
  };
  const way = await pick('What do you have?', [
    ...(own.length ? [editor] : []),
    {
      label: '$(key) Anthropic',
      detail: 'An API key for Claude.',
      run: () => setUpEndpoint(endpoints, 'anthropic', baseUrlOf('anthropic')),
    },
    {
      label: `$(server) ${PROVIDER_TITLES.openai}`,
      detail: 'OpenAI, Azure, Gemini, OpenRouter, or a local model in Ollama, llama.cpp or vLLM.',
      run: () => setUpServer(endpoints),
    },
    ...(['bedrock', 'vertex'] as const).map((provider) => ({
      label: `$(cloud) ${PROVIDER_TITLES[provider]}`,
      detail: `Claude, with the login that ${provider === 'bedrock' ? 'the AWS CLI' : 'gcloud'} has on this machine.`,
      run: () => setUpCloud(endpoints, provider),
    })),
    {
      label: '$(terminal) An outside agent',
      detail: 'Claude Code, Codex or Gemini CLI makes the fix, with the login that it has.',
      run: setUpAgent,
    },
    {
      label: '$(eye) A subscription, as the reviewer',
      detail: 'Claude Code, Codex or Gemini CLI reviews changes, with the login that it has. Needs no key.',
      run: setUpReviewer,
    },
  ]);
  return (await way?.run()) ?? false;
}

async function adopt(choice: ModelChoice | undefined): Promise<boolean> {
  if (!choice) return false;
  await saveChoice(choice);
  notify('info', `Countersign uses ${choice.model}${agentCommand() ? ' to review what your outside agent does' : ''}.`);
  return true;
}

async function setUpServer(endpoints: Endpoints): Promise<boolean> {
  const server = await pick('Which server?', SERVERS);
  if (!server) return false;
  const baseURL =
    server.description ||
    (await askText({
      title: TITLE,
      prompt: "The server's base URL. Your code is sent there.",
      value: baseUrlOf('openai'),
      placeHolder: 'http://localhost:1234/v1, or https://NAME.openai.azure.com/openai/v1',
      required: 'Type a URL, or press Escape.',
      validate: (text) => endpointMistake(text, OPENAI_URL),
    }));
  return baseURL ? setUpEndpoint(endpoints, 'openai', baseURL) : false;
}

async function setUpCloud(endpoints: Endpoints, provider: 'bedrock' | 'vertex'): Promise<boolean> {
  const saved = cloudOf(provider);
  const ask = (prompt: string, value: string | undefined, placeHolder?: string) =>
    askText({ title: TITLE, prompt, value, placeHolder, required: 'Type it, or press Escape.' });
  const region = await ask(
    'The region. Your code is sent there.',
    saved.region ?? (provider === 'bedrock' ? await awsProfileRegion() : undefined),
    provider === 'bedrock' ? 'us-east-1' : 'global',
  );
  if (!region) return false;
  const project = provider === 'vertex' ? await ask('The ID of your Google Cloud project.', saved.project) : undefined;
  if (provider === 'vertex' && !project) return false;
  const choice = await pickAmong(TITLE, provider, await endpoints.offers(provider, { region, project }));
  if (!choice) return false;
  await saveSettings({ [`${provider}.region`]: region, ...(project && { 'vertex.project': project }) });
  return adopt(choice);
}

function askKey(title: string, server: string, problem?: string): Promise<string | undefined> {
  return askText({
    title,
    prompt: `${problem ? `${problem} ` : ''}Your API key for ${URL.canParse(server) ? new URL(server).host : server}. It goes only there, is kept in VS Code's secret storage, and no agent or check sees it.`,
    password: true,
    required: 'Paste a key, or press Escape.',
  });
}

/** Lists the endpoint's models, which costs nothing and tests the key, and asks again while it is rejected. */
async function setUpEndpoint(endpoints: Endpoints, provider: KeyedProvider, baseURL?: string): Promise<boolean> {
  const server = baseURL ?? serverOf(provider);
  // OpenRouter lists its models to anyone, so only the first request for a reply can show a wrong key there.
  const needsKey =
    provider === 'anthropic' || SERVERS.some((one) => one.description === baseURL && baseURL.startsWith('https:'));
  let apiKey = needsKey ? await askKey(TITLE, server) : ((await endpoints.keyOf(provider, baseURL)) ?? '');
  while (apiKey !== undefined) {
    const trial = { apiKey, baseURL };
    const offers = await busy('Countersign: asking for the models', () =>
      offersOrRejection(endpoints, provider, trial),
    );
    if (offers instanceof Failure) {
      apiKey = await askKey(TITLE, server, offers.message);
      continue;
    }
    const choice = await pickAmong(TITLE, provider, offers);
    if (!choice) return false;
    await saveSettings({ [BASE_URL_SETTING[provider]]: baseURL });
    await endpoints.saveKey(provider, apiKey, server);
    return adopt(choice);
  }
  return false;
}

/** Asks until the server takes the key. One that cannot be tried just now is saved, and that is said. */
export async function replaceKey(endpoints: Endpoints, provider: KeyedProvider, title: string): Promise<boolean> {
  const server = serverOf(provider);
  for (let problem: string | undefined; ;) {
    const apiKey = await askKey(title, server, problem);
    if (!apiKey) return false;
    const trial = { apiKey, baseURL: baseUrlOf(provider) };
    const outcome = await busy('Countersign: trying the key', () =>
      offersOrRejection(endpoints, provider, trial),
    ).catch(messageOf);
    if (outcome instanceof Failure) {
      problem = outcome.message;
      continue;
    }
    await endpoints.saveKey(provider, apiKey);
    if (typeof outcome === 'string') notify('warning', `The API key is saved, but could not be tried. ${outcome}`);
    else notify('info', `The API key is saved${outcome.length > 0 ? ', and the server took it' : ''}.`);
    return true;
  }
}

async function offersOrRejection(
  endpoints: Endpoints,
  ...request: Parameters<Endpoints['offers']>
): Promise<Offer[] | Failure> {
  try {
    return await endpoints.offers(...request);
  } catch (error) {
    if (error instanceof Failure && error.code === 'key-rejected') return error;
    // A gateway to the Messages API need not list its models.
    if (error instanceof Failure && error.code === 'unknown-model' && request[0] === 'anthropic') return [];
    throw error;
  }
}

const PRESET_ROWS = AgentPreset.options.map((preset) => ({
  label: PRESETS[preset].title,
  description: PRESETS[preset].command,
  preset,
}));

async function setUpReviewer(): Promise<boolean> {
  const picked = await pick('Which agent reviews?', [
    ...PRESET_ROWS,
    { label: 'None', description: 'a model, or the rules alone', preset: undefined },
  ]);
  if (!picked) return false;
  if (picked.preset) requireProgram(picked.preset);
  await saveSettings({ reviewerAgent: picked.preset });
  notify('info', `${picked.preset ? picked.label : 'No outside agent'} reviews your changes.`);
  return true;
}

async function setUpAgent(): Promise<boolean> {
  const picked = await pick('Which agent makes the fix?', [
    ...PRESET_ROWS,
    { label: 'Another Agent…', description: 'any that speaks the Agent Client Protocol', preset: 'other' as const },
    { label: 'None', description: 'the built-in implementer', preset: undefined },
  ]);
  if (!picked) return false;
  const preset = picked.preset === 'other' ? undefined : picked.preset;
  const prompt =
    'The command that starts it. Open its variables and hosts in the settings countersign.agent.env and .hosts.';
  const command = picked.preset === 'other' ? await askText({ title: TITLE, prompt, required: 'Type a command.' }) : '';
  if (command === undefined) return false;
  if (preset) requireProgram(preset);
  await saveSettings({
    'agent.preset': preset,
    'agent.command': command || undefined,
    'agent.acp': command ? true : undefined,
  });
  const who = preset ? picked.label : command || 'The built-in implementer';
  notify('info', `${who} makes the fixes that you delegate.`);
  return true;
}
