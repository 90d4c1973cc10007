import { buildSchema, findBreakingChanges, getOperationAST, getVariableValues } from 'graphql';
import { NoDeprecatedCustomRule, parse, specifiedRules, validate } from 'graphql';
import { readInstalled } from './json-schema.js';

const github = buildSchema(readInstalled('@octokit/graphql-schema/schema.graphql'), { assumeValid: true });

export function checkQuery({ query, variables = {} }): string[] {
  const document = parse(query);
  const errors = validate(github, document, [...specifiedRules, NoDeprecatedCustomRule]);
  const values = getVariableValues(github, getOperationAST(document).variableDefinitions ?? [], variables);
  return [...errors, ...(values.errors ?? [])].map(({ message }) => message);
}

/** Replies are built by executing the local schema, so they have GitHub's types if it is a subset of GitHub's. */
export function checkSubset(source: string): string[] {
  const local = buildSchema(source);
  const loosened = Object.values(local.getTypeMap()).flatMap((type) =>
    Object.values(type.getFields?.() ?? {})
      .filter((field) => String(github.getType(type.name)?.getFields?.()[field.name]?.type) !== String(field.type))
      .map((field) => `${type.name}.${field.name} is not ${field.type} on GitHub`),
  );
  return [...findBreakingChanges(local, github).map(({ description }) => description), ...loosened];
}
