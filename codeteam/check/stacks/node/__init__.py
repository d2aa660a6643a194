"""Node, in JavaScript or TypeScript."""

from codeteam.check.stacks.node.stack import NodeStack

STACK = NodeStack
