"""Node, in JavaScript or TypeScript."""

from codeteam.stacks.node.stack import NodeStack

STACK = NodeStack
