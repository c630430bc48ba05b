declare module "*.hbs" {
  const template: TemplateSpecification;
  export default template;
}

declare module "handlebars/runtime.js" {
  export { default } from "handlebars";
}
