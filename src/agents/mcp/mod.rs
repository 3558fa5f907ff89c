//! An MCP server whose caller plays a seat.

mod game;

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) use game::{AgentGames, AgentSeat, GameHost};

use super::plan::{Plan, SchemaOptions, object, schema};
use super::provider::MAX_TEXT_BYTES;
use crate::risk::BattleOdds;

const INSTRUCTIONS: &str = "Play Risk. Call new_game, and read the rules that it returns. Then call \
    play with a plan for each turn, until the game is over.";
const MAX_ARMIES: u32 = 1_000_000;

/// What a tool tells its caller: a result, or why there is none.
type Said = Result<String, String>;

struct Server(Arc<AgentGames>);

/// Serves on standard input and output, until the caller hangs up.
pub(crate) async fn serve(games: Arc<AgentGames>) -> Result<()> {
    let service = Server(games).serve(rmcp::transport::stdio()).await?;
    service.waiting().await?;
    Ok(())
}

fn tools() -> Vec<Tool> {
    let tool = |name: &'static str, description: &'static str, schema: Value, is_read_only| {
        let schema = schema.as_object().cloned().unwrap_or_default();
        Tool::new(name, description, schema)
            .with_annotations(ToolAnnotations::new().read_only(is_read_only))
    };
    let nothing = || object(json!({}));
    let mut plan = schema(SchemaOptions { has_talk: true, ..SchemaOptions::default() });
    plan["required"] = json!([]);
    plan["properties"]["attacks"]["items"]["required"] = json!(["from", "to"]);
    plan["properties"]["say"]["items"]["required"] = json!(["text"]);
    let armies =
        |description| json!({ "type": "integer", "minimum": 1, "description": description });
    let battle = object(json!({
        "attackers": armies("The armies on the attacking territory, with the one that stays behind"),
        "defenders": armies("The armies on the target"),
    }));
    vec![
        tool(
            "new_game",
            "Take a seat in a game of Risk. Returns the rules, the map and your first position.",
            nothing(),
            false,
        ),
        tool(
            "look",
            "Your position and what you are asked. If it is not your turn, this waits for it.",
            nothing(),
            true,
        ),
        tool(
            "play",
            "Play a plan for your turn, as the rules from new_game describe it. Returns your next position, or the result.",
            plan,
            false,
        ),
        tool(
            "odds",
            "The chance that an attack to the end conquers, and the armies likely to be left.",
            battle,
            true,
        ),
        tool("resign", "Give up the game, on your turn.", nothing(), false),
    ]
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("arbiter", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let said = match &*request.name {
            "new_game" => self.0.new_game().await,
            "look" => self.0.look().await,
            "play" if arguments.to_string().len() > MAX_TEXT_BYTES => {
                Err("A plan has at most 1 MiB. Nothing was played.".into())
            }
            "play" => match Plan::from_value(arguments.clone()) {
                Ok(_) => self.0.play(arguments.to_string()).await,
                Err(cause) => Err(format!("That is no plan: {cause}. Nothing was played.")),
            },
            "odds" => odds(arguments),
            "resign" => self.0.resign().await,
            name => {
                return Err(ErrorData::invalid_params(format!("there is no tool {name:?}"), None));
            }
        };
        let result = match said {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(result.into())
    }
}

fn odds(arguments: Value) -> Said {
    #[derive(Deserialize)]
    struct Battle {
        attackers: u32,
        defenders: u32,
    }
    let Battle { attackers, defenders } =
        serde_path_to_error::deserialize(arguments).map_err(|error| error.to_string())?;
    if !(2..=MAX_ARMIES).contains(&attackers) || !(1..=MAX_ARMIES).contains(&defenders) {
        return Err(format!("attackers is from 2 to {MAX_ARMIES}, and defenders from 1"));
    }
    let odds = BattleOdds::of(attackers - 1, defenders);
    Ok(format!(
        "A territory with {attackers} armies conquers one with {defenders} in {:.1}% of battles. \
         On average {:.1} attackers survive, besides the one that stays behind, and {:.1} defenders.",
        100.0 * odds.conquest,
        odds.attackers_left,
        odds.defenders_left,
    ))
}
