#!/usr/bin/env node
import { main } from "./main.js";
import { finish } from "./short-run.js";

void main(process.argv.slice(2)).then(finish);
