"""API operations for articles."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from annotation.api.common import Id, Page, Paging, Text, build_responses, require_member
from annotation.services.instances.article_listing import find_article_ids, load_article_summaries

router = Router(tags=["articles"])


class ArticleFilter(Schema):
    q: Text = Field("", description="Part of a title or source id.")
    where: list[Text] = Field([], max_length=50, description="KEY=VALUE, such as date=1998-01.")


class ArticleOut(Schema):
    id: int
    source_id: str
    title: str
    metadata: dict[str, str] = Field(description="The further fields, such as source and date.")
    instances: int
    tagged: int


@router.get(
    "/projects/{project_id}/articles",
    operation_id="annotation_api_articles_list_articles",
    summary="List Articles",
    response=build_responses(Page[ArticleOut]),
)
def list_articles(
    request: HttpRequest, project_id: Id, paging: Query[Paging], filters: Query[ArticleFilter]
) -> dict[str, Any]:
    member = require_member(request, project_id)
    page = paging.paginate_rows(find_article_ids(member, filters.q.strip(), filters.where))
    items = [
        {
            "id": article.id,
            "source_id": article.metadata.get("id", ""),
            "title": article.metadata.get("title", ""),
            "metadata": article.fields,
            "instances": article.instance_count,
            "tagged": article.labelled_count,
        }
        for article in load_article_summaries(member, page["items"])
    ]
    return page | {"items": items}
